"""MCP, OpenAPI, the command line and Python."""

import json
import os
import pty
import re
import shlex
import subprocess

import anyio
import pytest
from mcp import Client, StdioServerParameters
from openapi_spec_validator import validate

import booksapi
from booksapi.api.registry import Call, operations
from booksapi.api.render.tools import run_tool, tokens_in
from tests.support.epubs import story, write
from tests.support.processes import COMMAND

ASKED = {"book": "the-orchard", "q": "frost|plums", "limit": 1}


@pytest.fixture
def orchard(product, tmp_path):
    product.imports(write(tmp_path / "a.epub", story()))
    return product


def with_client(server, work, **options):
    async def connect():
        async with Client(server, **options) as client:
            return await work(client)

    return anyio.run(connect)


def stdio(product):
    """As `booksapi connect` tells a client to start it."""
    return StdioServerParameters(
        **json.loads(product.run("connect", "claude-desktop").stdout)["mcpServers"]["booksapi"]
    )


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_mcp(orchard, transport, mode):
    async def work(client):
        tools = (await client.list_tools()).tools
        listing = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools], ensure_ascii=False)
        hints = {tool.name: tool.annotations for tool in tools}
        assert len(listing) < 12_000 and operations().keys() - hints.keys() == {
            "describe",
            "import_book",
            "remove_book",
        }
        assert hints["search"].read_only_hint and hints["delete_memory"].destructive_hint
        assert "trace before paging" in client.instructions

        text = (await client.call_tool("search", ASKED)).content[0].text
        assert "total: 2" in text and "[1:2] The frost came on a Tuesday." in text
        rest = json.loads(re.search(r"^next: search\((.*)\)$", text, re.M)[1])
        assert "[2:1] Wasps" in (await client.call_tool("search", rest)).content[0].text

        await client.call_tool("write_memory", {"book": "orchard", "path": "梨.md", "content": "四十棵"})
        assert "> 四十棵" in (await client.call_tool("recall", {"q": "四十"})).content[0].text
        for name, arguments, hint in [
            ("search", {"q": "a", "contxt": 1}, "context"),
            ("remove_book", {}, "The tools are"),
        ]:
            failed = await client.call_tool(name, arguments)
            assert failed.is_error and hint in failed.content[0].text

        assert [prompt.name for prompt in (await client.list_prompts()).prompts] == [
            "investigate",
            "profile",
            "compile",
            "tidy",
        ]
        prompt = await client.get_prompt("investigate", {"book": "the-orchard", "question": "Who {counted}?"})
        assert "Who {counted}?" in prompt.messages[0].content.text

    with_client(stdio(orchard) if transport == "stdio" else f"{orchard.serve().base}/mcp", work, mode=mode)


def test_every_door_gives_the_same_answer(orchard, database_url):
    def answer(reply):
        return {key: reply[key] for key in ("total", "first", "last", "terms", "hits")}

    http = orchard.serve().get("/api/search", **ASKED)
    command = json.loads(orchard.run("search", ASKED["q"], "--book", ASKED["book"], "--limit", 1, "--json").stdout)
    with booksapi.Library(orchard.library, database_url=database_url) as library:
        python = library.search(**ASKED)
        assert (
            library.call(python["next"]["operation"], **python["next"]["arguments"])["hits"]
            == orchard.get(http["next"])["hits"]
        )
        with pytest.raises(booksapi.BooksApiError) as raised:
            library.call("get_book", book="nothing")
    assert answer(http) == answer(command) == answer(python) and raised.value.code == "book_not_found"
    text = with_client(f"{orchard.base}/mcp", lambda client: client.call_tool("search", ASKED)).content[0].text
    assert "\n".join(re.findall(r"^\[\d+:\d+\] (.*)", text, re.M)) == http["hits"][0]["text"]


def test_a_tool_s_reply_fits_the_limit_on_tokens(api):
    book = api.add([("一", ["梨花开了又落。" * 100] * 100)], language="zh")
    text = run_tool(Call(api.library), operations()["read_chapter"], {"book": book, "chapter": 1, "max_chars": 40_000})
    assert 10_000 < tokens_in(text) < 25_000 and "next: read_chapter(" in text


def test_openapi_is_valid_and_fits_gpt_actions(api):
    schema = api.get("/openapi.json")
    validate(schema)
    described = [each for methods in schema["paths"].values() for each in methods.values()]
    assert len(described) <= 30 and schema["servers"] == [{"url": "http://localhost"}]
    assert {each["operationId"] for each in described} == {name for name, each in operations().items() if each.is_tool}
    for each in described:
        assert len(each["description"]) <= 300 and each["x-openai-isConsequential"] is False
        assert all(len(own["description"]) <= 700 and own["in"] != "header" for own in each["parameters"])


def test_schemathesis_finds_no_server_error_and_no_reply_off_its_schema(orchard, tmp_path):
    orchard.serve().call("PUT", "/api/books/the-orchard/memory/a.md", {"content": "[[b]] “frost” [@2:1]"})
    write(tmp_path / "schemathesis.toml", '[parameters]\n"path.book" = "the-orchard"\n"path.path" = "a.md"\n')
    checks = "not_a_server_error,response_schema_conformance,status_code_conformance,content_type_conformance"
    command = [
        COMMAND[0].replace("bin/booksapi", "bin/schemathesis"),
        "run",
        f"{orchard.base}/openapi.json",
        "--checks",
        checks,
    ]
    result = subprocess.run(
        [*command, "--seed=1", "--max-examples=15", "--phases=fuzzing"], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout[-4000:]


def test_following_links_from_llms_txt_reaches_the_text(api):
    api.add()
    links = re.findall(r"\]\((http[^)]+)\)", api.call("GET", "/llms.txt").text)
    assert all(api.call("GET", url).status_code == 200 for url in links if not url.endswith("/mcp"))
    start = api.get(api.get(links[1])["books"][0]["url"])["links"]["start"]
    assert api.get(api.get(start)["links"]["next"])["paragraphs"][0]["text"].startswith("Wasps")


def test_connect_prints_each_client_s_configuration(product):
    servers = [
        json.loads(product.run("connect", client).stdout)[key]["booksapi"]
        for client, key in [("cursor", "mcpServers"), ("vscode", "servers")]
    ]
    words = shlex.split(product.run("connect", "claude-code").stdout)
    assert words[:3] == ["claude", "mcp", "add"] and servers[0] == servers[1]
    assert words[words.index("--") + 1 :] == [servers[0]["command"], *servers[0]["args"]] and words[-1] == str(
        product.library
    )
    assert (
        "/openapi.json" in product.run("connect", "chatgpt").stdout
        and "name: booksapi" in product.run("connect", "skill").stdout
    )


def test_the_commands_for_people(orchard):
    assert orchard.run("books").stdout == "the-orchard\tThe Orchard\t\t3 ch.\n"
    assert orchard.run("toc", "orchard", "cider").stdout == "3\tCider\t33\n"
    assert orchard.run("read", "orchard", "2").stdout == "Windfall\n2:1 Wasps had the best of the plums.\n"
    assert "Try frost" in orchard.run("search", "frots", status=1).stderr
    assert "the-orchard" in orchard.run("search", "frost", "--book", "nothing", status=2).stderr
    assert "1–1\t1" in orchard.run("trace", "frost", "-b", "orchard").stdout
    assert "does not exist" in orchard.run("memory", "write", "orchard", "a.md", input="梨 [@9:9]").stderr
    assert orchard.run("memory", "read", "orchard", "a").stdout == "梨 [@9:9]"
    assert "bad_ref" in orchard.run("memory", "check", "orchard", status=1).stdout
    todo = orchard.run("todo", "add", "Pick", "pears", "--due", "2027-01-05").stdout.strip()
    assert "Pick pears" in orchard.run("todo").stdout
    orchard.run("todo", "done", todo)
    assert orchard.run("todo", "list").stdout == "" and "FAULT" not in orchard.run("doctor").stdout
    next(orchard.library.glob("books/*/text-*")).write_bytes(b"")
    assert "--replace the-orchard" in orchard.run("doctor", status=1).stdout


def on_a_terminal(product, *arguments):
    leader, follower = pty.openpty()
    environment = {name: value for name, value in product.environment.items() if name != "NO_COLOR"} | {"TERM": "xterm"}
    process = product.spawn(*arguments, stdout=follower, stderr=follower, env=environment)
    os.close(follower)
    shown = b""
    with pytest.raises((OSError, EOFError)), open(leader, "rb", 0) as screen:  # noqa: PTH123
        while True:
            if not (more := screen.read(4096)):
                raise EOFError
            shown += more
    assert process.wait() == 0
    return shown.decode()


def test_a_terminal_gets_progress_highlights_and_aligned_chinese(orchard, tmp_path):
    path = write(tmp_path / "b.epub", story([("一", ["梨花开了。"])], title="果园"))
    assert "0/1" in on_a_terminal(orchard, "import", path)
    assert re.search(r"\x1b\[1;31m梨花\x1b\[0m开了", on_a_terminal(orchard, "search", "梨花"))
    assert on_a_terminal(orchard, "books").splitlines() == [
        "guo-yuan     果园           1 ch.",
        "the-orchard  The Orchard    3 ch.",
    ]


def test_the_shell_completes_commands(product):
    asked = {"_BOOKSAPI_COMPLETE": "complete_bash", "COMP_WORDS": "booksapi sea", "COMP_CWORD": "1"}
    assert subprocess.run(COMMAND, env=os.environ | asked, capture_output=True, text=True).stdout.split() == ["search"]


def test_an_obsidian_vault_goes_in_and_json_comes_out(orchard, tmp_path):
    vault = tmp_path / "vault"
    write(
        vault / "people/Ida.md", "---\r\naliases: [老园主]\r\n---\r\n她在果园里住了四十年，见 [[Plan]]。".encode("gbk")
    )
    write(vault / "Plan.md", "\ufeffPrune.")
    write(vault / ".obsidian/app.json", "{}")
    write(vault / "map.png", "picture")
    os.utime(vault / "Plan.md", (1e9, 1e9))
    assert orchard.run("memory", "import", vault, "--book", "orchard").stdout == "2 imported, 1 skipped\n"
    plan, ida = json.loads(orchard.run("memory", "export").stdout)["notes"]
    assert (plan["content"], plan["updated"][:4], ida["aliases"]) == ("Prune.", "2001", ["老园主"])
    write(vault / "Plan.md", "Graft.")
    assert "--replace" in orchard.run("memory", "import", vault, "--book", "orchard", status=1).stderr
