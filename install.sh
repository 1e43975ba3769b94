#!/bin/sh
# Installs the tavernbench command for this user. Run it again to upgrade. It never touches the local lab's data.
set -eu

usage="Usage: ./install.sh [--mcp]
  Puts tavernbench in ~/.local/bin, with its files in ~/.tavernbench/app.
  --mcp also sets up a Python that starts the MCP server and can import tavernbench."

fail() {
  printf 'install.sh: %s\n' "$1" >&2
  exit "${2:-1}"
}

quoted() {
  printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"
}

with_mcp=false
for argument in "$@"; do
  case $argument in
    --mcp) with_mcp=true ;;
    -h | --help) echo "$usage" && exit ;;
    *) fail "Unknown argument. $usage" 2 ;;
  esac
done

[ -d "${HOME:-}" ] || fail "HOME is not a folder."
node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null || fail "It needs Node 20 or later."
command -v npm >/dev/null || fail "It needs npm."
if $with_mcp; then
  python3 -c 'import sys, venv; sys.exit(sys.version_info < (3, 9))' 2>/dev/null || fail "--mcp needs Python 3.9 or later."
fi

checkout=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
root=$HOME/.tavernbench
app=$root/app
command=$HOME/.local/bin/tavernbench
mkdir -p "$HOME/.local/bin"
(umask 077 && mkdir -p "$root")

# Put together on the side, so that a failure leaves the installed one as it was.
stage=$(mktemp -d "$root/installing.XXXXXX")
trap 'rm -rf "$stage"' EXIT
trap 'exit 1' HUP INT PIPE TERM

cd "$checkout"
node scripts/run.js
echo "Installing into $app"
npm pack --silent --pack-destination "$stage" >/dev/null
mkdir "$stage/app"
npm install --prefix "$stage/app" --no-save --no-audit --no-fund --loglevel error "$stage"/*.tgz >/dev/null

# An MCP host starts it with a bare PATH, so this Node is named in full for as long as it is there.
cat >"$stage/app/tavernbench" <<EOF
#!/bin/sh
node=$(quoted "$(node -p process.execPath)")
[ -x "\$node" ] || node=node
exec "\$node" $(quoted "$app/node_modules/tavernbench/scripts/tavernbench.js") "\$@"
EOF
chmod 755 "$stage/app/tavernbench"
# This also fetches a newer Node if one is needed, which an MCP host would not wait for.
version=$(node "$stage/app/node_modules/tavernbench/scripts/tavernbench.js" --version)

[ ! -e "$app" ] || mv "$app" "$stage/old"
mv "$stage/app" "$app"
ln -sfn "$app/tavernbench" "$command"
echo "Installed tavernbench $version as $command"
case ":$PATH:" in
  *":$HOME/.local/bin:"*) ;;
  *) echo "That folder is not on your PATH. Add it with: export PATH=\"\$HOME/.local/bin:\$PATH\"" ;;
esac
[ ! -e "$root/running.json" ] || echo "A local lab that is running keeps its old version until: tavernbench stop"

if $with_mcp; then
  # The client has no dependencies, so it is copied in. That needs no pip, which Debian's Python lacks.
  "$root/.venv/bin/python" -c '' 2>/dev/null || python3 -m venv --clear --without-pip "$root/.venv"
  packages=$("$root/.venv/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
  rm -rf "$packages/tavernbench"
  cp -R clients/python/tavernbench "$packages/tavernbench"
  mkdir -p "$root/mcp"
  cp clients/mcp/server.py "$root/mcp/server.py"
  set -- "$root/.venv/bin/python" "$root/mcp/server.py"
else
  set -- "$command" mcp
fi

printf '\nTo use it from an MCP host, paste this into its configuration:\n\n'
node -e '
  const [command, ...args] = process.argv.slice(1);
  console.log(JSON.stringify({ mcpServers: { tavernbench: { command, args } } }, null, 2));
' "$@"
printf '\nThat uses the local lab. For another, add "env" with TAVERNBENCH_HOST and TAVERNBENCH_API_KEY.\n'
