"""The commands that connect an agent."""

import json
import shlex
import sys
from enum import StrEnum
from pathlib import Path

from booksapi.cli.library import as_owner, settings_for
from booksapi.cli.options import LibraryOption


class Client(StrEnum):
    CLAUDE_DESKTOP = "claude-desktop"
    CLAUDE_CODE = "claude-code"
    CURSOR = "cursor"
    VSCODE = "vscode"
    CHATGPT = "chatgpt"
    SKILL = "skill"


_CHATGPT = """ChatGPT calls from OpenAI's servers, so booksapi needs a public HTTPS address: set BOOKSAPI_PUBLIC_URL,
BOOKSAPI_TOKEN and BOOKSAPI_AGENT_TOKEN, and serve it behind a tunnel or a proxy.

As an MCP app, with no authentication of its own:
  {url}/mcp?token=AGENT_TOKEN

As a GPT's action: import this schema, and choose API key, Bearer, with the agent token.
  {url}/openapi.json?token=AGENT_TOKEN

Put the value of BOOKSAPI_AGENT_TOKEN in place of AGENT_TOKEN."""


def mcp(library: LibraryOption = None) -> None:
    """Speak MCP on standard input and output. It needs no running server."""
    from booksapi.mcp.server import serve_stdio

    with as_owner(library) as caller:
        serve_stdio(caller)


def connect(client: Client, library: LibraryOption = None) -> None:
    """Print the configuration that connects a client to this library. `skill` prints an Agent Skill."""
    settings = settings_for(library)
    # Clients start it from another folder, and without the shell's PATH or variables.
    arguments = ["-m", "booksapi", "mcp", "--library", str(settings.library.expanduser().absolute())]
    passed_on = {
        "BOOKSAPI_DATABASE_URL": settings.database_url and settings.database_url.get_secret_value(),
        "BOOKSAPI_POSTGRES_BIN": settings.postgres_bin,
    }
    environment = {name: str(value) for name, value in passed_on.items() if value}
    server = {"command": sys.executable, "args": arguments} | ({"env": environment} if environment else {})
    desktop = "~/Library/Application Support/Claude" if sys.platform == "darwin" else "~/.config/Claude"
    files = {
        Client.CLAUDE_DESKTOP: (f"{desktop}/claude_desktop_config.json", {"mcpServers": {"booksapi": server}}),
        Client.CURSOR: ("~/.cursor/mcp.json", {"mcpServers": {"booksapi": {"type": "stdio", **server}}}),
        Client.VSCODE: (".vscode/mcp.json", {"servers": {"booksapi": {"type": "stdio", **server}}}),
    }
    if client in files:
        print(f"Merge this into {files[client][0]}, and restart the client:", file=sys.stderr)
        print(json.dumps(files[client][1], ensure_ascii=False, indent=2))
    elif client is Client.CLAUDE_CODE:
        variables = [part for name, value in environment.items() for part in ("--env", f"{name}={value}")]
        options = [*variables, "--transport", "stdio", "--scope", "user"]
        print(shlex.join(["claude", "mcp", "add", *options, "booksapi", "--", sys.executable, *arguments]))
    elif client is Client.SKILL:
        print("Save this as booksapi/SKILL.md in your agent's folder of skills:", file=sys.stderr)
        print((Path(__file__).parents[1] / "skill" / "SKILL.md").read_text("utf-8"), end="")
    else:
        print(_CHATGPT.format(url=settings.public_url or "https://YOUR-ADDRESS"))
