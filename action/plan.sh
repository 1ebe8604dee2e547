#!/usr/bin/env bash
# Plans a pull request, keeps one comment on it up to date, and exits as nodemill did.
set -euo pipefail

comment=$(mktemp)
trap 'rm -f "$comment"' EXIT

# The usual checkout has only the one commit.
commit_of() {
  git rev-parse --short --verify --quiet --end-of-options "$1^{commit}" ||
    { git fetch --quiet --depth=1 --end-of-options origin "$1" && git rev-parse --short FETCH_HEAD; }
}

# The commit that the checkout adds the pull request to. The event's own base may be older or newer than that.
merged_into() {
  local parents
  mapfile -t parents < <(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p')
  if [ "${parents[1]:-}" = "$HEAD_COMMIT" ]; then
    commit_of "${parents[0]}"
    return
  fi
  # shellcheck disable=SC2046  # no flag for a whole clone
  git fetch --quiet $([ "$(git rev-parse --is-shallow-repository)" = false ] || echo --unshallow) \
    --end-of-options origin "refs/heads/$BASE_BRANCH" "$(git rev-parse HEAD)" || return
  if ! git merge-base --is-ancestor "$HEAD_COMMIT" HEAD; then
    echo "::error::The checkout does not have the pull request's changes." >&2
    return 1
  fi
  git rev-parse --short "$(git merge-base FETCH_HEAD HEAD)"
}

plan() {
  local base approved
  if [ -n "$BASE_REF" ]; then
    [[ $BASE_REF == *...* ]] && base=$BASE_REF || base=$(commit_of "$BASE_REF") || return 2
  elif [ -n "$HEAD_COMMIT" ]; then
    base=$(merged_into) || return 2
  else
    echo "::error::Set base-ref, as this event has no pull request." >&2
    return 2
  fi
  approved=$(sed -n 's/^ *"nodemill-approve-\([0-9]\{1,9\}\)",\{0,1\}$/\1/p' <<<"$LABELS" | sort -n | tail -n 1)
  nodemill plan --all --config "$CONFIG" --base-ref "$base" --format markdown \
    ${MAX_DISRUPTED:+--max-disrupted "$MAX_DISRUPTED"} ${approved:+--approve "$approved"}
}

echo "<!-- nodemill plan $(printf %s "$CONFIG" | cksum | cut -d' ' -f1) -->" >"$comment"
status=0
plan >>"$comment" || status=$?
if [ "$status" -gt 1 ]; then
  # An earlier plan must not go on standing for this commit.
  printf '### nodemill plan\n\n**There is no plan for this commit.** The job log says why.\n' >>"$comment"
fi
cat "$comment" >>"${GITHUB_STEP_SUMMARY:-/dev/stdout}"

if [ -n "$TOKEN" ] && [ -n "$PULL_REQUEST" ]; then
  python "$(dirname "$0")/comment.py" <"$comment" ||
    echo "::warning::Could not comment, as on a pull request from a fork. The plan is in the job summary."
fi
exit "$status"
