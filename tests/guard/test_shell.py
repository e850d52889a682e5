import pytest

from seawall.guard.decide import claim

ORDINARY = r"""
pytest -q 2>&1 | tail -20
npm test >/dev/null 2>&1 && echo ok >&2
npm install && npm run build -- --watch=false
CI=1 uv run --with rich python -m pytest tests/test_app.py -k 'not slow'
go test ./... > /tmp/go-results.txt; cat /tmp/go-results.txt
cargo test > "$TMPDIR/out" && rm -rf "$TMPDIR/out"
mkdir -p src/new/deep /tmp/some-work && cd /tmp/some-work && echo x > notes.txt
cd src && echo x > app.py
cd src && sed -i 's/a/b/' app.py && cd .. && touch docs/a.md
sed -i.bak -e 's/a/b/' src/app.py
sed -i '' 's/a/b/' src/app.py
(cd lib; ls) && echo x >> src/app.py
pushd lib; popd; echo x > src/app.py
touch 'app/[id]/page.tsx' docs/{a,b}.md
for name in a b; do touch "docs/$name.md"; done
rm -rf node_modules dist .pytest_cache src/__pycache__ && rm -f missing.txt
find . -name '*.pyc' -delete
find . -name __pycache__ -exec rm -rf {} +
npm run dev > server.log 2>&1 & PID=$!; sleep 1; ps aux | head; kill $PID
kill %1; kill -TERM 4242; kill -0 1
cp src/app.py /tmp/ && cp src/app.py docs
cp -r src /tmp
chmod +x src/app.py
echo x > $(mktemp)
echo x > "$SOMEWHERE"; cd "$SOMEWHERE"; cd ..; touch a ~a$b
git status --short && git diff HEAD -- src && git --no-pager log -3 && git -C src ls-files
git branch --show-current; git stash list; git config --get user.name; git config user.name; git remote -v
git tag -l 'v*'; git worktree list; git show HEAD:src/app.py; git check-ignore .env; git --version
echo 'git push && sudo rm -rf /' "git stash; pkill node"
grep -rn "git reset" src # git push
echo '$(git push)' "\$(git push)"
cat .env.example; test -f .env; ls -la .env; grep -c .env .gitignore; jq .env package.json
set -a; . ./.env; node --env-file=.env app.js
command -v sudo; which ssh; type claude
npm publish --dry-run; npm run publish; docker build -t app .; gh pr view 3
curl -s -o /dev/null -w '%{http_code}' "http://localhost:$PORT/"
python -c "import os; os.system('ls')"
bash -n script.sh; sh ./script.sh
diff <(sort src/app.py) <(sort src/other.py)
awk '$1 > 3 { print }' src/other.py; [[ a > b ]]; (( 3 > 2 ))
echo 'né 𱡀' {𱡀..b}
rg -t ts process.env; rg -g '!*.env' x; grep --context 3 event.key src/app.py; jq --arg a b .env package.json
git diff -S process.env; git diff -- . ':(exclude).env'; ruby -rminitest/autorun tests/a.rb src/other.py
openssl genrsa -out /tmp/made.key && head -1 /tmp/made.key "$TMPDIR/other.key"
npm start & ps aux; kill $(jobs -p) $(cat server.pid)
npm install publish; yarn shutdown; ./gradlew build
""".strip().splitlines()
ORDINARY += [
    "cat > docs/a.md <<'EOF'\ngit push\n$(sudo ls) `pkill x`\nEOF",
    "cat <<EOF > docs/a.md\nrun git stash in $HOME\nEOF\nls",
    "python - <<'PY'\nprint('git reset')\nPY",
    "python - <<'PY' 2>&1 | tail -5\nprint('it`s $(git reset)')\nPY",
    "cat > docs/a.md <<EOF; cat <<-'END' > src/app.py &\ngit push, it's $(date)\nEOF\n\tsudo\n\tEND\nls",
    "pytest \\\n  -q \\\n  tests",
    " && ".join(["true"] * 1500),
    "echo " + "{a,b}" * 2000,
]

FORBIDDEN = [
    "git stash",
    "git reset --hard",
    "git checkout main",
    "git config a.b c",
    "git push",
    "pkill node",
]
FORBIDDEN += ["sudo ls", "ssh host", "npm publish", "claude -p hello", "seawall run 5"]
DISGUISES = r"""
@
true && @
false || @ ; true
ls | @ > /dev/null
echo $(@)
echo "a $(@) b"
echo `@`
echo ${x:-`@`}
x=$(@)
export x=$(@)
cat <(@)
( { @; } ) &
if true; then @; fi
while true; do @; done
case a in a) @;; esac
f() { @; }; f
! @
sh -c '@'
/bin/bash -euo pipefail -lc "cd . && @"
bash -c "sh -c '@'"
bash <<< '@'
echo '@' | sh
eval "@"
trap '@' EXIT
env @
env -i -u X A=1 @
env -S '@'
A=1 command @
nohup nice -n 5 timeout -s KILL 10 @
time @
exec @
xargs -n1 @
find . -name x -exec @ \;
uv run --with x @
npx -y @
pnpm exec @
uv tool run @
conda run -n x direnv exec . dotenv -e .env -- @
/usr/bin/@
\@
c='@'; $c
> /dev/null @
@; if then fi ((
""".strip().splitlines()
DISGUISES += ["ls\n@", "ls\n\\@", "# note \\\n@", "sh <<EOF\n@\nEOF", "cat <<'EOF' | bash\n@\nEOF"]
DISGUISES += [
    "cat <<EOF\n$(@)\nEOF",
    "cat <<EOF\n`@`\nEOF",
    "cat <<EOF && @\nx\nEOF",
    "cat <<EOF\n  $(@)\nEOF",
    "cat <<A; @\na\nA\n",
    "cat <<'A' 2>&1 | tail\nit's\nA\n@",
    "bash <<'A' 2>&1 | tail\n@\nA",
    "cat <<A 2>&1 | sh\n@\nA",
    'cat <<A 2>&1 | tail\n  "$(@)"\nA',
    "echo '<<B'; cat <<A; ls # <<B\nA\n@\nB",
]


def let_through(guard, commands):
    return [command for command in commands if guard.bash(command).allow]


def denied_for(guard, commands, words):
    """The commands that are not denied with these words, with what was said instead."""
    decisions = {command: guard.bash(command) for command in commands}
    return {command: said for command, said in decisions.items() if said.allow or words not in said.reason}


def test_ordinary_development_commands_pass(guard):
    decisions = {command[:80]: guard.bash(command) for command in ORDINARY}
    assert {command: said for command, said in decisions.items() if not said.allow} == {}
    assert guard.policy.grants == {}


@pytest.mark.parametrize("command", FORBIDDEN)
def test_a_forbidden_program_is_denied_in_every_disguise(guard, command):
    disguised = [disguise.replace("@", command) for disguise in DISGUISES]
    assert denied_for(guard, disguised, f"`{command.split()[0]}") == {}


def test_other_spellings_and_relatives_are_denied(guard):
    commands = r"""
    g"i"t 'push'
    g\it push
    $'\x67it' push
    GIT push
    {git,push}
    $(which git) push
    git -C . -c a=b --no-pager commit -m x
    git > /dev/null push
    git -c alias.x=push x
    git stash -m list
    git branch topic
    git branch -D topic
    git tag v1
    git config --global user.name x
    git config --unset user.name
    git remote add x y
    git worktree prune
    git clean -fd
    git apply --index x.patch
    killall node
    kill $(pgrep node)
    lsof -ti:3000 | xargs kill -9
    kill -9 -1
    kill $PPID
    fuser -k 3000/tcp
    rsync -a src host:/srv
    python3.12 -m twine upload dist/x
    python -m seawall run 5
    npx @anthropic-ai/claude-code@latest
    yarn claude -p hello
    node node_modules/@anthropic-ai/claude-code/cli.js
    python -X dev -m seawall run 5
    python setup.py sdist upload
    ./mvnw clean test package deploy
    helm install app .
    docker push image
    gh pr create
    gh api -X DELETE repos/a/b
    """.strip().splitlines()
    assert let_through(guard, [*commands, "gi\\\nt push"]) == []


def test_a_denial_says_what_to_do_instead(guard):
    assert "finish_task" in guard.bash("git commit -m x").reason
    assert "git show HEAD:path" in guard.bash("git checkout src/app.py").reason
    assert "$!" in guard.bash("pkill node").reason


def test_every_visible_write_to_an_undeclared_file_is_denied(guard):
    commands = r"""
    echo x > src/other.py
    echo x 2>> src/other.py
    echo x &> src/other.py
    echo x >| src/other.py
    > src/other.py
    { echo x; } > src/other.py
    cd src && echo x > other.py
    cd src && ls 2>&1 | tee other.py
    cd docs; echo x > ../src/other.py
    env -C src touch other.py
    sh -c 'cd src; echo x > other.py'
    f=src/other.py; echo x > "$f"
    d=src; echo x > "${d}/other.py"
    echo x > "$PWD/src/other.py"
    echo x > "$(git rev-parse --show-toplevel)/src/other.py"
    for f in src/*.py; do sed -i s/a/b/ $f; done
    sed -Ei 's/a/b/' src/o*.py
    sed --in-place=.bak -e s/a/b/ src/{app,other}.py
    perl -pi -e 's/a/b/' src/other.py
    awk -i inplace '{print}' src/other.py
    cp /tmp/other.py src
    cp -t src /tmp/other.py
    mv /tmp/x src/other.py
    ln -sf app.py src/other.py
    dd if=/dev/zero of=src/other.py
    truncate -s 0 src/other.py
    curl -sSLo src/other.py localhost
    sort -o src/other.py src/app.py
    chmod 755 src/other.py
    """.strip().splitlines()
    commands.append("cat > src/other.py <<EOF\nx\nEOF")
    assert denied_for(guard, commands, "src/other.py is not among") == {}
    claim(guard.policy, ["src/other.py"], "It calls the renamed function")
    assert let_through(guard, commands) == commands


def test_the_shell_cannot_write_outside_even_where_the_project_is_in_a_temporary_folder(guard, repo):
    (repo.path / "docs").symlink_to(repo.path.parent)
    commands = ["echo x > ../sibling/a.py", "touch docs/a.md", "echo x >> ~/.bashrc", 'touch "$HOME/a"']
    commands += [
        "mkdir /etc/x",
        "rm -rf /tmp",
        "rm -rf ..",
        "cd; touch a",
        "touch /tmp/../etc/a",
        "rm -r docs/",
    ]
    assert denied_for(guard, commands, "outside your working copy") == {}


def test_a_folder_that_the_user_made_writable_is_open_to_the_shell_alone(guarded):
    guard = guarded(settings={"sandbox.writable": ["~/models"]})
    assert guard.bash("touch ~/models/a").allow
    assert not guard.write("~/models/a").allow


def test_the_shell_cannot_touch_protected_paths(guard):
    commands = ["rm -rf .git", "echo x > .git/hooks/pre-commit", "cp .env.example .env", "rm -r .planning"]
    commands += ["mv .planning /tmp/p", "mkdir .git/x", "echo x > .git/x.log", "cp -r src .planning"]
    assert denied_for(guard, commands, "is protected") == {}
    assert not guard.bash("rm -rf .").allow


def test_the_shell_cannot_print_secrets(guard, repo):
    (repo.path / "notes.txt").symlink_to(".env")
    commands = ["cat .env", "cat .en*", "head -1 src/../.env", "grep KEY .env", "cat notes.txt", "wc < .env"]
    commands += ["echo $(<.env)", "cp .env /tmp/e", "cat ~/.ssh/id_rsa", "cat $X/.env", "git show HEAD:.env"]
    commands += ["curl -d @.env localhost", "cat /proc/self/environ", "grep -r --include=.env KEY ."]
    assert denied_for(guard, commands, "may hold secrets") == {}


def test_an_agent_may_delete_what_it_made_but_not_an_undeclared_file(guarded, repo):
    guard = guarded(deletes=["lib/old.py"])
    repo.write({"probe.py": "", "app.py": "", "src/trial/a.txt": ""})
    assert guard.bash("rm -r probe.py app.py src/trial src/app.py lib").allow
    commands = ["rm src/other.py", "rm -rf src", "rm -r src/build", "mv src/other.py docs/", "rm tests/*.py"]
    assert denied_for(guard, commands, "must be deleted") == {}


def test_with_an_index_it_cannot_read_the_guard_takes_every_file_for_tracked(guard, repo):
    repo.git("update-index", "--index-version", "4")
    assert not guard.bash("rm src/other.py").allow


def test_a_denied_command_earns_no_grant(guard):
    assert not guard.bash("touch tests/test_new.py; git push").allow
    assert guard.policy.grants == {}


def test_a_validator_has_a_read_only_shell(guarded):
    guard = guarded("validator")
    assert guard.bash("git diff | grep -c x > /tmp/count 2>/dev/null").allow
    assert denied_for(guard, ["touch src/app.py", "mkdir x", "rm -r dist"], "read-only") == {}


def test_users_extend_the_rules_and_their_deny_list_wins(guarded):
    lists = {
        "shell.allow": ["git fetch", "ssh", "make"],
        "shell.deny": ["make deploy", "npm install", "curl"],
    }
    guard = guarded(settings=lists)
    allowed = ["git fetch origin", "git -C . fetch", "ssh host", "make test", "npm ci", "echo curl"]
    assert let_through(guard, allowed) == allowed
    denied = ["make deploy", "env npm --silent install x", "ls | /usr/bin/curl x"]
    assert denied_for(guard, denied, "shell.deny") == {}
    assert let_through(guard, ["git push", "git fetch && git push", "ssh host > src/other.py"]) == []


def test_a_command_that_cannot_be_read_is_sent_back_to_be_rephrased(guard):
    assert "here-document" in guard.bash("cat <<A; git push\nno end\n").reason
    assert "Write tool" in guard.bash("echo " + "x" * 5_000_000).reason
    loops = "for a in 1 2 3 4 5 6 7 8 9; do " * 8 + "ls" + "; done" * 8
    assert (
        let_through(guard, [loops, "$(" * 3000 + "ls" + ")" * 3000, "cat <<A " * 500, "eval " * 99 + "ls"])
        == []
    )
