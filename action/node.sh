#!/usr/bin/env bash
# Runs one of the action's scripts. Every runner has a Node.js of its own, though it may not be on PATH.
set -euo pipefail

# From Node.js 24 on, this makes fetch use HTTPS_PROXY and NO_PROXY.
export NODE_USE_ENV_PROXY=1

# A job in a container has the runner's programs in /__e.
for node in "$RUNNER_TEMP"/../../externals/node24*/bin/node{,.exe} /__e/node24*/bin/node node; do
  if "$node" --version >/dev/null 2>&1; then exec "$node" "$(dirname "$0")/$1"; fi
done
echo "::error title=whyplan::No Node.js was found. Add a step with actions/setup-node before this one."
exit 2
