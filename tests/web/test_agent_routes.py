"""What an agent that can only fetch URLs is given."""

import re


def test_following_links_from_llms_txt_reaches_the_text(api):
    api.add()
    links = re.findall(r"\]\((http[^)]+)\)", api.call("GET", "/llms.txt").text)
    assert all(api.call("GET", url).status_code == 200 for url in links if not url.endswith("/mcp"))
    start = api.get(api.get(links[1])["books"][0]["url"])["links"]["start"]
    assert api.get(api.get(start)["links"]["next"])["paragraphs"][0]["text"].startswith("Wasps")
