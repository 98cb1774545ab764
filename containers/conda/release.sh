#!/usr/bin/env bash
# Write the recipe as Bioconda takes it, for a published source archive.
#
#   containers/conda/release.sh ARCHIVE URL BIOCONDA_RECIPES
set -euo pipefail
[ $# = 3 ] || { sed -n '2,4s/^# \?//p' "$0" >&2; exit 2; }
here=$(dirname "$0") target=$3/recipes/cnseg
checksum=$(sha256sum < "$1")
mkdir -p "$target"
cp "$here"/{post-link,pre-unlink}.sh "$target"
SOURCE="  url: $2"$'\n'"  sha256: ${checksum%% *}" \
    awk '/^  path:/ { $0 = ENVIRON["SOURCE"] } !/release\.sh/' "$here/meta.yaml" > "$target/meta.yaml"
