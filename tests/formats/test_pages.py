import textwrap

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
        (
            f"<table>{ROW.format('Menu', '<h3>Pears</h3><p>A.</p><p>B.</p><p>C.</p>')}</table>",
            ["Menu", "Pears", "A.", "B.", "C."],
        ),
        (f"<table>{ROW.format('Safe', '<img alt=yes src=a /><img alt=image src=b />')}</table>", ["Safe | yes"]),
        ('<p>Press <img alt="Enter" src="a"/> or <img alt="b.png" src="b"/> go</p>', ["Press Enter or go"]),
        (
            '<p>See Pike v Lee <a href="#c">[2019]</a> at <a href="#p">[57]</a>.<a href="#n">[3]</a></p>',
            ["See Pike v Lee [2019] at [57]."],
        ),
        (
            '<p>The blight<sup>1,4–6</sup> of trees<sup>b</sup> spread<a href="#n">7</a> far</p>',
            ["The blight of trees spread far"],
        ),
        (
            '<p>A tree<span class="sup">2</span> of 9 m<span style="vertical-align: super">2</span></p>',
            ["A tree of 9 m²"],
        ),
        ('<p>To Capt<sup>n</sup> Lee, 见第<a href="#c">3</a>章</p>', ["To Captn Lee, 见第3章"]),
        ('<p><sup>b</sup>Old. <span class="verse-num">12</span>Then rain.</p>', ["b Old. 12 Then rain."]),
        (
            '<p>梨<img zy-footnote="一种果树。" alt="一种果树。" src="n"/>花<span data-wr-footernote="白色。"/>开</p>',
            ["梨花开", "一种果树。", "白色。"],
        ),
        (
            '<p>A<span data-type="footnote">Or two.</span> pe<span style="display:none">Hidden</span>ar</p>',
            ["A pear", "Or two.", "Hidden"],
        ),
        ('<p><span style="float: left">P</span> ears<span style="display: block">Plums</span></p>', ["Pears Plums"]),
        (
            '<p><del>six</del><ins>ten</ins> <a href="a">Next</a><a href="b">Ba</a><a href="b">ck</a></p>',
            ["six ten Next Back"],
        ),
        (
            '<p>A.</p><h3><span>Step 1</span><span>Prune</span><a class="headerlink" href="#p">¶</a></h3>',
            ["A.", "Step 1 Prune"],
        ),
        ('<svg><text><tspan y="1">Pear</tspan><tspan y="9">Tree</tspan></text></svg>', ["Pear Tree"]),
        ("<p>Give <math><mn>1</mn><mfrac> <mn>1</mn> <mn>2</mn> </mfrac></math> ml</p>", ["Give 1 1/2 ml"]),
        (
            "<math><msqrt><msup><mi>x</mi><mrow><mi>n</mi><mo>+</mo><mn>1</mn></mrow></msup></msqrt></math>",
            ["√(x^(n+1))"],
        ),
        (
            '<ol start="4"><li><p>Cut</p><ol type="a"><li>low</li><li>(b) high</li></ol></li>'
            '<li value="9">Tie<ul><li>well</li></ul></li></ol><ol type="I" start="14"><li>Wait</li></ol>',
            ["4. Cut", "a. low", "(b) high", "9. Tie", "well", "XIV. Wait"],
        ),
        (
            '<nav><h2>Menu</h2><a href="a">Home</a><p>This edition leaves out the chapter on quinces.</p></nav>',
            ["This edition leaves out the chapter on quinces."],
        ),
        ("<nav><p>Never closed.</p><p>Kept.</p>", ["Never closed.", "Kept."]),
    ],
)
def test_paragraphs(read, body, paragraphs):
    assert outline(read(files_of({"1.xhtml": body}, [("Only", "1.xhtml")]))) == [("Only", paragraphs)]


def test_a_long_paragraph_is_cut_at_sentence_ends(read):
    text = "梨花开了又落。" * 2000
    ((_, paragraphs),) = outline(read(files_of({"1.xhtml": f"<p>{text}</p>"}, [("Only", "1.xhtml")])))
    assert "".join(paragraphs) == text and all(len(each) <= 5000 and each.endswith("。") for each in paragraphs)


@pytest.mark.parametrize(
    ("text", "width"), [("the pears were ripe, and so we went down to pick them " * 9, 60), (f"{WRAPPED}，" * 6, 25)]
)
def test_printed_lines_that_were_each_made_a_paragraph_are_joined(read, text, width):
    paragraph = text[:-1] + "."
    body = "".join(f"<p>{line}</p>" for line in textwrap.wrap(paragraph, width)) * 3
    assert outline(read(files_of({"1.xhtml": body}, [("Only", "1.xhtml")]))) == [("Only", [paragraph] * 3)]
