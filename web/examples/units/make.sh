#!/usr/bin/env bash
# Makes the three saved plans again, with Terraform on PATH. It needs no provider and no network.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
export CHECKPOINT_DISABLE=1
cp -r "$here"/{network,database,app} "$work"
terraform -chdir="$work/network" apply -auto-approve -var database_zone=eu-west-1a
for unit in database app; do terraform -chdir="$work/$unit" apply -auto-approve; done
for unit in network database app; do terraform -chdir="$work/$unit" plan -out "$here/$unit/tfplan"; done
rm -rf "$work"
