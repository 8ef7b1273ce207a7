name: whyplan
description: Says in a pull request why a Terraform or OpenTofu plan changes each resource, and stops dangerous plans

branding:
  icon: git-pull-request
  color: purple

inputs:
  plan:
    description: The saved plan, or any other input of `whyplan explain`. Several go one to a line. Unless a folder is named, the sources beside each plan are read too.
    required: true
  working-directory:
    description: The folder from which the paths in `plan` lead.
    default: .
  fail-on:
    description: Severities, rules and actions that fail the step, separated by commas. Empty for none.
    default: danger
  accept:
    description: Known findings that must not fail the step, as `RULE` or `RULE=ADDRESS`, one to a line.
    default: ""
  base:
    description: The sources from before, as `--base` takes them. `auto` is the pull request's base; `none` is none.
    default: auto
  label:
    description: Tells this step's comment and artefact from those of other steps, such as `prod`. Without one, the job, its matrix and `plan` do.
    default: ""
  comment:
    description: Whether to keep a comment on the pull request up to date.
    default: "true"
  html:
    description: Whether to attach the viewer with the plan inside, for all who can read the repository.
    default: "true"
  values:
    description: Whether the report and the viewer show attribute values. Secrets are masked either way.
    default: "true"
  version:
    description: The release of whyplan to install. By default it is the one that was made from this action's commit, and if there is none, whyplan is built from that commit.
    default: ""
  program:
    description: The path of a whyplan to use, in place of installing one.
    default: ""
  token:
    description: A read-only token does all but comment.
    default: ${{ github.token }}

outputs:
  status:
    description: 0 if the plan passed, 1 if `fail-on` matched, 2 if whyplan could not judge it.
    value: ${{ steps.explain.outputs.status || '2' }}
  markdown:
    description: The path of the report.
    value: ${{ steps.explain.outputs.markdown }}

# Inputs reach the scripts only through the environment, so no shell reads them.
runs:
  using: composite
  steps:
    - id: locate
      run: bash "$GITHUB_ACTION_PATH/action/node.sh" locate.js
      shell: bash
      env:
        WHYPLAN_INPUTS: ${{ toJSON(inputs) }}
        WHYPLAN_REPOSITORY: ${{ github.action_repository || github.repository }}
        WHYPLAN_REF: ${{ github.action_ref }}
    - id: cache
      if: steps.locate.outputs.key != ''
      continue-on-error: true
      uses: actions/cache/restore@v5
      with:
        key: ${{ steps.locate.outputs.key }}
        path: ${{ steps.locate.outputs.program }}
    - id: build
      if: steps.locate.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      run: bash "$GITHUB_ACTION_PATH/action/node.sh" build.js
      shell: bash
      env:
        WHYPLAN_INPUTS: ${{ toJSON(inputs) }}
        WHYPLAN_PROGRAM: ${{ steps.locate.outputs.program }}
    # Saved at once, since a job that the gate fails would save nothing at its end.
    - if: steps.build.outcome == 'success'
      continue-on-error: true
      uses: actions/cache/save@v5
      with:
        key: ${{ steps.locate.outputs.key }}
        path: ${{ steps.locate.outputs.program }}
    - id: explain
      run: bash "$GITHUB_ACTION_PATH/action/node.sh" explain.js
      shell: bash
      env:
        WHYPLAN_INPUTS: ${{ toJSON(inputs) }}
        WHYPLAN_MATRIX: ${{ toJSON(matrix) }}
        WHYPLAN_PROGRAM: ${{ steps.locate.outputs.program }}
    - id: upload
      if: steps.explain.outputs.html != ''
      continue-on-error: true
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.explain.outputs.artefact }}
        path: ${{ steps.explain.outputs.html }}
        overwrite: true
    - if: ${{ !cancelled() }}
      run: bash "$GITHUB_ACTION_PATH/action/node.sh" publish.js
      shell: bash
      env:
        WHYPLAN_INPUTS: ${{ toJSON(inputs) }}
        WHYPLAN_MATRIX: ${{ toJSON(matrix) }}
        WHYPLAN_STATUS: ${{ steps.explain.outputs.status }}
        WHYPLAN_MARKDOWN: ${{ steps.explain.outputs.markdown }}
        WHYPLAN_VIEWER_URL: ${{ steps.upload.outputs.artifact-url }}
