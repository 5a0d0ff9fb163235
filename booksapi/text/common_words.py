"""Words that carry a sentence and say nothing of its subject. They are searched like any other, but never suggested."""

import re

ENGLISH = frozenset(
    """a about above after again against ago all almost along already also although always am among an and
    another answered any anybody anyone anything are aren around as ask asked at away back be because been
    before being below best better between both but by came can cannot come could couldn cried d did didn do
    does doesn doing don done down dr during each either else enough even ever every everybody everyone
    everything far few for from further get gets give go goes going gone got had hadn happen happened
    happens has hasn hath have haven having he her here hers herself him himself his how however i if in
    indeed instead into is isn it its itself just know last least less let like ll m made make many may me
    mean means might mine miss more most mr mrs ms much must my myself neither never next no nobody none nor
    not nothing now o of off often oh on once one only onto or other others ought our ours ourselves out
    over own perhaps please put quite rather re really replied s said same say says see seem seemed shall
    she should shouldn since sir so some somebody someone something soon still such t take tell than that
    the thee their theirs them themselves then there therefore these they thing things this those thou
    though through thus thy till to told too took toward towards twice under unless until unto up upon us ve
    very want was wasn way we well went were weren what whatever when whenever where wherever whether which
    while who whom whose why will with within without won would wouldn ye yes yet you your yours yourself""".split()  # noqa: SIM905
)

# They may be what a question asks about, so they are kept there; but they are no lead.
EVERYDAY_ENGLISH = frozenset(
    """appear begin believe bring call capable certain chapter consider continue day end fact feel find fine
    good great hand head hear hold hope keep late leave left little long look man matter mind moment new old
    open part pass person place present read remember return right saw send set short show sit speak stand
    suppose sure talk think three time try turn two understand use wait walk wish woman word year young""".split()  # noqa: SIM905
)

# In simplified characters, as folding gives them.
_CHINESE = """
为什么 怎么办 怎么样 是不是 有没有 能不能 可不可以 要不要 会不会 什么时候 怎么 怎样 什么 如何 为何 哪里 哪儿
哪个 哪些 多少 多久 是否 到底 究竟 请问 应该 可以 需要 我们 你们 他们 她们 咱们 自己 这个 那个 这些 那些
这样 那样 这里 那里 这么 那么 一个 一些 一下 一面 一时 一声 因为 所以 但是 可是 如果 虽然 然后 于是 而且
或者 以及 还是 就是 只是 已经 正在 没有 不是 不能 不会 不要 不可 不曾 不知 不得 不敢 不想 不过 知道 觉得
时候 起来 出来 过来 进来 回来 出去 进去 下来 上来 如今 如此 今日 明日 次日 原来 只见 只得 忽然 关于 对于
之后 之前 以后 以前 之间 之中 其中 两个 三个 二人 众人 现在 今天 因此 一样 一般 一定 许多
直至 旁边 里面 外面 前面 后面 当下 当时 随即 立刻 连忙 慌忙 果然 自然 似乎 仿佛 尚且 况且 何况 莫非 难道 毕竟 大家
"""
CHINESE = frozenset(_CHINESE.split())
# No name holds a particle, or ends with a verb of speech.
PARTICLES = frozenset("的是吗呢吧啊呀么们曰矣")
SPEECH = frozenset("道笑说问叫着了")
# A name or a word of content seldom holds the first kind of character, or starts or ends with the others.
SELDOM_IN_A_TERM = PARTICLES | frozenset("了这那哪你我他她它")
SELDOM_FIRST = SELDOM_IN_A_TERM | frozenset(
    "为者以或俱并在与及而则乃之也又便却就都还只把被将对向从见说问叫请令使命着个些不没有未已亦即遂因若且所其此每各皆再才很去来到给让等替拿听看一两里"
)
SELDOM_LAST = SELDOM_IN_A_TERM | frozenset(
    "并俱在与和及而则乃之也又便却就都还只把被对向从见说问叫请着个些不没有未已亦即遂因若且所其此每各皆再才很去来到给让等听看道笑一两为以于出可要得过领引"
)

_FILLING_CHARACTERS = "".join(sorted(SELDOM_IN_A_TERM)) + "谁该"
_LONGEST_FIRST = sorted(CHINESE, key=lambda word: (-len(word), word))
# What is cut out of a Chinese question to leave its keywords.
CHINESE_FILLER = re.compile("|".join(_LONGEST_FIRST) + f"|[{_FILLING_CHARACTERS}]")
