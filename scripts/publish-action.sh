#!/bin/sh
# Adds a commit to a branch of origin that holds only the two actions, which there
# pull the given images and build nothing. The checkout is left as it is.
#
#   publish-action.sh BRANCH CPU_IMAGE CUDA_IMAGE
set -eu
branch=$1 cpu=$2 cuda=$3

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/tree"
cp -R LICENSE gpu "$work/tree/"
sed "s|^  image: Dockerfile\$|  image: docker://$cpu|" action.yml >"$work/tree/action.yml"
sed -e "s|^cpu_image=\$|&$cpu|" -e "s|^cuda_image=\$|&$cuda|" gpu/run.sh >"$work/tree/gpu/run.sh"

export GIT_INDEX_FILE="$work/index"
git --work-tree "$work/tree" add --all
# Earlier commits stay on the branch, for the workflows that pin them.
set --
exists=$(git ls-remote --heads origin "refs/heads/$branch")
if [ -n "$exists" ]; then
	git fetch --quiet origin "refs/heads/$branch"
	set -- -p FETCH_HEAD
fi
commit=$(git commit-tree "$@" -m "Run $cpu" "$(git write-tree)")
git push --quiet origin "$commit:refs/heads/$branch"
