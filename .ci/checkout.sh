# For the scripts beside this: go to a copy of the tracked files, which is removed at the end.
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/checkout"
git ls-files -z | xargs -0 cp --parents -t "$work/checkout"
if [ -d ../shared ]; then ln -s "$(realpath ../shared)" "$work/shared"; fi
cd "$work/checkout"
