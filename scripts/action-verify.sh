#!/usr/bin/env bash
# The Verify step of action.yml. It hands the verdict on as an output, so that the diff page is uploaded first.
set -euo pipefail

looksee() { node "$GITHUB_ACTION_PATH/bin/looksee.js" "$@"; }
field() { node -p 'JSON.parse(fs.readFileSync(0, "utf8"))[process.argv[1]] ?? ""' "$1"; }

if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
  git fetch --quiet --unshallow origin '+refs/heads/*:refs/remotes/origin/*' "$(git rev-parse HEAD)" ||
    echo '::warning::The history could not be fetched. Give the checkout fetch-depth: 0.'
fi

base=${INPUT_BASE:-}
if [ -z "$base" ] && [ -n "${PULL_REQUEST_BASE:-}" ]; then
  if [ "$(git rev-parse --quiet --verify 'HEAD^2')" = "$PULL_REQUEST_HEAD" ]; then
    # GitHub's trial merge may be onto a newer commit than the event names.
    base=$(git rev-parse 'HEAD^1')
  else
    base=$(git merge-base HEAD "$PULL_REQUEST_BASE") || base=$PULL_REQUEST_BASE
  fi
fi

out=$(mktemp -d "$RUNNER_TEMP/looksee.XXXXXX")
options=(--json --markdown "$out/report.md")
if [ -n "$base" ]; then options+=("--base=$base"); fi
if [ -n "${INPUT_CONFIG:-}" ]; then options+=("--config=$INPUT_CONFIG"); fi
if [ "${INPUT_FAIL_ON_CHANGE:-}" = true ]; then options+=(--fail-on-change); fi
if [ "${INPUT_COMMENT:-}" = true ] && [ -n "${PULL_REQUEST_BASE:-}" ]; then options+=(--comment); else unset GITHUB_TOKEN; fi
# The token is for the comment, so the pull request's install and build do not inherit it.
export LOOKSEE_WITHHELD="${LOOKSEE_WITHHELD:-} GITHUB_TOKEN"

# The runner obeys commands that it finds in the log, and the app's text goes there.
resume=$(node -p 'crypto.randomUUID()')
echo "::stop-commands::$resume"
code=0
looksee verify "${options[@]}" > "$out/result.json" || code=$?
cat "$out/result.json"
echo "::$resume::"

if [ -f "$out/report.md" ]; then cat "$out/report.md" >> "$GITHUB_STEP_SUMMARY"; fi
case $code in 0) verdict=passed ;; 1) verdict=failed ;; *) verdict=unverified ;; esac
printf 'exit-code=%s\nverdict=%s\n' "$code" "$verdict" >> "$GITHUB_OUTPUT"

# The page is copied because uploads skip hidden folders. A run that took no screens has none.
if run=$(field run_id < "$out/result.json") && [ -n "$run" ] &&
  page=$(looksee diff "$run" --json | field page) && cp "$page" "$out/diff.html"; then
  echo "page=$out/diff.html" >> "$GITHUB_OUTPUT"
fi
