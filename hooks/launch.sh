# Runs one of the scripts beside it:  launch.sh SCRIPT [PYTHON]
# `seawall init` names the interpreter. The plugin does not, so then it is looked for.
# It runs on every tool call, so until there is work to do it uses only the shell's built-ins.

script=$1
python=${2-}
hooks=${0%/*}
cd -P "${CLAUDE_PROJECT_DIR:-.}" 2>/dev/null || exit 0

# The same places that seawall/guard/checkout.py finds.
top=$PWD
while [ -n "$top" ] && [ ! -e "$top/.git" ]; do top=${top%/*}; done
git_dir=$top/.git
if [ -f "$git_dir" ]; then
    IFS= read -r git_dir <"$top/.git"
    git_dir=${git_dir#gitdir: }
    case $git_dir in /*) ;; *) git_dir=$top/$git_dir ;; esac
fi
if [ -f "$git_dir/commondir" ]; then
    main=$git_dir/../../..
    state=$git_dir/../../seawall
    scope=$state/scope-${git_dir##*/}.json
else
    main=$top
    state=$git_dir/seawall
    scope=$state/scope.json
fi

exists() { [ -e "$1" ]; }
scope_is_set() { [ -e "$scope" ] || [ -L "$scope" ]; }

case $script in
pre_tool_use) scope_is_set || exists "$state/live.json" ;;
post_tool_use) scope_is_set ;;
status_line) exists "$state/live.json" ;;
stop) exists "$state"/conversations/${CLAUDE_CODE_SESSION_ID:-*}.json ;;
session_start) exists "$state"/conversations/*.json ;;
esac || exit 0

init_answers() {
    # Claude Code reads this file in its own folder and in the repository's main checkout.
    file=.claude/settings.local.json
    entry=$(cat "$file" "$main/$file" 2>/dev/null | grep " $script .* # seawall init") || return
    # In a settings file that is committed, the entries work only where `init` gave git the paths.
    case $entry in *'$(git -C'*) git config --get-regexp '^seawall\..*launcher$' >/dev/null ;; esac
}

find_python() {
    for program in "${hooks%/*}/.venv/bin/seawall" "$(command -v seawall)" \
        "$HOME/.local/bin/seawall" "$own/bin/seawall"; do
        [ -x "$program" ] || continue
        IFS= read -r python <"$program"
        python=${python#\#!}
        # A long path, or one with a space, gets a shell script. Its interpreter is then beside it.
        case $python in */python*) [ -x "$python" ] && return ;; esac
        program=$(readlink -f "$program")
        python=${program%/*}/python
        [ -x "$python" ] && return
    done
    return 1
}

quoted() { printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }

say_how_to_install() {
    event=$(cat)
    name=$(printf %s "$event" | sed -n 's/.*"command_name": *"\([a-z:-]*\)".*/\1/p')
    case $name$event in
    seawall:*) ;;
    *'"projectSettings"'*) grep -qs '^# seawall: ' ".claude/commands/$name.md" || return ;;
    *) return ;; # a namesake of the user's
    esac
    plugin=$(quoted "${hooks%/*}")
    if command -v uv >/dev/null; then
        install="uv tool install $plugin"
    elif command -v pipx >/dev/null; then
        install="pipx install $plugin"
    else
        install="python3 -m venv $(quoted "$own") && $(quoted "$own/bin/pip") install $plugin"
    fi
    printf '{"continue": false, "stopReason": "%s\\n\\n  %s"}\n' \
        "Seawall's Python package (3.11 or later) is not installed. Run this in a terminal, then try again:" \
        "$(printf %s "$install" | sed 's/[\\"]/\\&/g')"
}

if [ $# -lt 2 ]; then
    init_answers && exit 0
    # Seawall's own repository has these hooks as its settings.
    [ -n "${CLAUDE_PLUGIN_ROOT-}" ] && [ .claude/settings.json -ef hooks/hooks.json ] && [ -f hooks/launch.sh ] && exit 0
    own=${CLAUDE_PLUGIN_DATA:-$HOME/.local/share/seawall}/venv
    if ! find_python; then
        [ "$script" = user_prompt_expansion ] && say_how_to_install
        exit 0
    fi
fi

case $script in
pre_tool_use)
    "$python" -I -S "$hooks/pre_tool_use.py" && exit 0
    scope_is_set || exit 0
    echo "A scope is set, but Seawall's guard could not run, so the call is denied. Tell the user to" \
        "install Seawall and run \`seawall init\` again, or to lift the scope by deleting $scope" >&2
    exit 2
    ;;
post_tool_use | status_line)
    "$python" -I -S "$hooks/$script.py" "$state" 2>/dev/null
    exit 0
    ;;
*)
    # Python exits 2 for a missing script, which would block the command or wake the model.
    [ -x "$python" ] && [ -f "$hooks/$script.py" ] && exec "$python" -E -P "$hooks/$script.py"
    exit 0
    ;;
esac
