#!/bin/sh
# Prints gpu/action.yml: the inputs and outputs of action.yml, around gpu/run.sh.
# `make gpu/action.yml` runs this from the top of the checkout.
set -eu

cat <<'END'
# Written from ../action.yml by `make gpu/action.yml`. Do not edit.
name: culprit on a GPU
description: culprit, on the runner's GPU if it has one.

END

# A composite action is given no INPUT_ variables, so each is set here. No input
# is ever part of the command.
awk '
/^[a-z]/ { section = $1 }
section == "inputs:" || section == "outputs:" { print }
/^  [a-z-]+:$/ {
	name = substr($1, 1, length($1) - 1)
	if (section == "inputs:") variables = variables "        INPUT_" toupper(name) ": ${{ inputs." name " }}\n"
	if (section == "outputs:") print "    value: ${{ steps.culprit.outputs." name " }}"
}
END {
	print "runs:"
	print "  using: composite"
	print "  steps:"
	print "    - id: culprit"
	print "      shell: bash"
	print "      run: exec \"$GITHUB_ACTION_PATH/run.sh\""
	print "      env:"
	printf "%s", variables
}' action.yml
