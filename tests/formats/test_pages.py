import pytest

from tests.support.epubs import files_of, outline

WRAPPED = "那年冬天河上结了很厚的冰渡船停在岸边一动不动看船的老人每天早上都要去敲"
ROW = "<tr><td>{}</td><td>{}</td></tr>"


@pytest.mark.parametrize(
    ("body", "paragraphs"),
    [
        ("<div><div>One.</div><div>Two.</div>Three.</div>", ["One.", "Two.", "Three."]),
        ("<div>灯亮了。<br/>“谁？”<br/><br/>没有人</div>", ["灯亮了。", "“谁？”", "没有人"]),
        ("<p>The pears are in,<br/>The plums are gone.</p>", ["The pears are in,\nThe plums are gone."]),
        ("<p>床前明月光，<br/>疑是地上霜</p>", ["床前明月光，\n疑是地上霜"]),
        (f"<p>{WRAPPED}<br/>\n一敲船舷。</p>", [f"{WRAPPED}一敲船舷。"]),
        ("<p>渡船停在\n  岸边，用\nDocker\n部署。</p>", ["渡船停在岸边，用 Docker 部署。"]),
        ("<ul><li>Prune<ul><li>in March</li></ul></li><li>Graft</li></ul>", ["Prune", "in March", "Graft"]),
        ("<pre><code>if a &lt; b:\n    go()</code></pre>", ["if a < b:\n    go()"]),
        ('<p><span class="dropcap">P</span>\n ears <i>un</i>picked</p>', ["Pears unpicked"]),
        ('<p><span class="dropcap">À</span> la fin</p><h3 class="page-break">IV</h3>', ["À la fin", "IV"]),
        ('<div class="dropcap">A</div><p>pples fell.</p>', ["Apples fell."]),
        ('<p><img src="w.png" alt="W"/>asps came.</p>', ["Wasps came."]),
        ("<p><ruby>梨<rp>(</rp><rt>lí</rt><rp>)</rp></ruby>花开了。</p>", ["梨花开了。"]),
        (
            '<p>A pear<a epub:type="noteref" href="#n">3</a> tree</p><aside id="n">3. Old.</aside>',
            ["A pear tree", "3. Old."],
        ),
        ('<p>梨<a href="#n"><sup>[1]</sup></a>花<sup>②</sup>开</p>', ["梨花开"]),
        ('<p>A pear<span class="footnote">Planted in 1840.</span> tree</p>', ["A pear tree", "Planted in 1840."]),
        ("<p>10<sup>6</sup> m<sup>2</sup> of H<sub>2</sub>O on the 4<sup>th</sup></p>", ["10⁶ m² of H2O on the 4th"]),
        ('<p>the or<span class="pagenum">[Pg 12]</span>chard</p>', ["the orchard"]),
        ('<div class="pagebreak"><p>A whole paragraph.</p></div>', ["A whole paragraph."]),
        ("<p>wind&shy;fall &amp; caf&eacute;&#8203;s</p>", ["windfall & cafés"]),
        (
            "<script/><p>Kept.</p><style>p {}</style><p><![CDATA[a < b]]></p></body><p>Late.</p>",
            ["Kept.", "a < b", "Late."],
        ),
        (
            '<p>Before <img src="a.png" alt="A map of the orchard"/>after.</p>',
            ["Before after.", "A map of the orchard"],
        ),
        (
            "<table><tr><th>Drug</th><th>Age</th><th>Dose</th></tr>"
            '<tr><td rowspan="2">Syrup</td><td><p>6 months</p></td><td>2.5 ml</td></tr>'
            f"{ROW.format('1 year', '5 ml')}<tr><td>Drops</td><td></td><td>1 ml</td></tr></table>",
            ["Drug | Age | Dose", "Syrup | 6 months | 2.5 ml", "Syrup | 1 year | 5 ml", "Drops |  | 1 ml"],
        ),
        ("<table><tr><td><p>One.</p><p>Two.</p></td></tr></table>", ["One.", "Two."]),
    ],
)
def test_paragraphs(read, body, paragraphs):
    assert outline(read(files_of({"1.xhtml": body}, [("Only", "1.xhtml")]))) == [("Only", paragraphs)]


def test_a_long_paragraph_is_cut_at_sentence_ends(read):
    text = "梨花开了又落。" * 2000
    ((_, paragraphs),) = outline(read(files_of({"1.xhtml": f"<p>{text}</p>"}, [("Only", "1.xhtml")])))
    assert "".join(paragraphs) == text and all(len(each) <= 5000 and each.endswith("。") for each in paragraphs)
