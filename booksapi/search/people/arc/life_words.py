"""Words that tell what happens in a life, grouped by the kind of event, in Chinese and English."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Kind(NamedTuple):
    """One kind of event. The words are folded, with a space between them. A last * stands for any ending."""

    weight: float
    chinese: str
    english: str


KINDS = {
    "identity": Kind(
        3,
        "姓 名叫 名唤 表字 乳名 小名 本名 原名 改名 双名 单名 绰号 外号 人称 道号 人氏 出身 原是 本是 乃是 此乃 "
        "自幼 从小 年方 岁 生得 身世 来历 真名 化名 身份 原来是 就是当年 排行 出生",
        "named born birth profession alias nickname* orphan* childhood aged native brought_up known_as real_name "
        "by_name years_old years_of_age once_been had_been_a had_been_an was_a was_an is_a is_an",
    ),
    "kin": Kind(
        1.5,
        "父 母亲 之母 之子 之女 之妻 之弟 之兄 女儿 儿子 义子 义儿 养子 亲兄 亲生 胞 丈夫 妻 徒弟 结拜 结义 拜为 "
        "哥哥是 遗孤",
        "daughter son father mother wife husband brother sister heir* nephew niece widow* godson adopt* illegitimate",
    ),
    "marriage": Kind(
        2.5,
        "娶 嫁 婚 成亲 定亲 提亲 亲事 许配 许与 联姻 姻缘 作媒 做媒 为媒 聘 妾 洞房 合卺 拜堂 花烛 完姻 招赘 夫妻 "
        "休书 分手",
        "marry marrie* marriage* remarr* wedding wedded betroth* engage* propos* bride* elope* divorc* separat* "
        "fiance*",
    ),
    "love": Kind(
        2,
        "爱上 喜欢上 表白 私通 通奸 调戏 私情 钟情 相思 情人 定情",
        "in_love lover* mistress seduc* kiss* adore* passion jealous*",
    ),
    "child": Kind(
        2,
        "怀孕 有孕 身孕 生下 生了一 生一子 产下 难产 分娩",
        "pregnan* childbirth gave_birth baby confinement",
    ),
    "death": Kind(
        3,
        "死 身亡 而亡 已亡 阵亡 亡故 去世 逝 病故 已故 殁 薨 驾崩 而卒 丧命 丧生 毙命 殒命 气绝 断气 咽气 绝命 "
        "归天 圆寂 遇害 被害 牺牲 陨落 自尽 自刎 自杀 自缢 缢 枭首 处斩 受刑 临终 遗言 享年 时年 寿 葬 灵柩 尸 祭",
        "die died dies dying dead death* suicide killed murdered drown* hanged executed perish* funeral buried "
        "grave corpse coffin fatal* mortal* no_more last_breath",
    ),
    "violence": Kind(
        2,
        "杀 斩 砍 刺 射 毒 害 首级 重伤 受伤 中箭 毒打 打死 痛打 仇 袭 烧",
        "kill* murder* shot shoot* stab* poison* wound* duel* attack* struck blow reveng* assault*",
    ),
    "capture": Kind(
        2,
        "擒 被捉 捉住 拿住 被捕 被抓 缚 绑 囚 下狱 入狱 牢 刺配 发配 充军 问罪 拐 卖 买",
        "arrest* prison* captur* captive seized kidnap* convict* sentenced trial gaol jail",
    ),
    "rise": Kind(
        2,
        "封为 封他 加封 册封 拜 任命 升为 升任 官拜 授 即位 登基 称帝 立为 自立 继位 中举 中了 及第 状元 做了 "
        "当上 成为 晋升 突破 学",
        "appointed promoted became become elected inherit* crowned succeeded fortune commission*",
    ),
    "fall": Kind(
        2.5,
        "撵 逐出 驱逐 赶出 贬 革职 罢 废 抄家 开除 辞 大败 冤 诬 陷害 谗",
        "dismiss* expel* banish* exile* ruin* disgrac* bankrupt* debt* resign* refus* reject* broke_off broken_off",
    ),
    "side": Kind(
        2.5,
        "降 投 归顺 叛 造反 谋反 落草 入伙 上山 加入 招安 出家 为僧 为尼 削发 空门 皈依 还俗 隐居 私奔 逃",
        "joined betray* desert* surrender* convert* enlist* fled escape* ran_away run_away disappear* vanish* "
        "vow* church",
    ),
    "rescue": Kind(
        2,
        "救 赦 释放 报恩 赠",
        "rescu* saved pardon* forgave forgive* released reconcil*",
    ),
    "illness": Kind(
        1.5,
        "病 疯 吐血 昏",
        "ill illness fever* mad insane sick*",
    ),
    "secret": Kind(
        2.5,
        "计 真相 竟是 其实 假扮 冒充 假装 诈 骗 偷 盗 凶手 招认 供认 秘密 识破 卧底",
        "secret* confess* disguis* reveal* discover* suspect* suspicion* guilt* innocen* thief theft stole* "
        "steal* forge* fraud* deceiv* hid hidden hiding truth",
    ),
}

# What opens a sentence that takes back the one before, and what does so from anywhere in it.
_TAKING_BACK = re.compile(
    r"""^\W*(?:其实|原来|谁知|谁想|岂知|哪知|那知|不料|不想|殊不知|事实上|实际上|然而
        | in\ (?:fact|truth|reality) | or\ so\b | as\ it\ (?:turned|happened|proved)
        | but\ (?:he|she|it|this|that|they)\ (?:was|were|had|did)\ ?n)
    | 并未|并非|并不是|不曾死|没有?死|未死|是假|假死|诈死|装死|误传|谣言|讹传|传错|认错|弄错
    | 一梦|场梦|是梦|还活着|苏醒|醒转|复活|还魂
    | \b(?:not\ (?:true|dead|so) | untrue | false | mistaken? | a\ lie | lied | a\ dream
        | still\ alive | was\ alive | turned\ out | was\ wrong)\b""",
    re.VERBOSE,
)
# An event that is only feared, wished for, asked about or sworn by.
_UNREAL = re.compile(
    r"若|倘|如果|要是|假如|只怕|恐|莫非|难道|不如|何不|欲|该死|死活|[吓气急笑累羞]死|[?？]"
    r"|\b(?:if|would|might|should|could|unless|whether|suppose|perhaps|shall|will)\b"
)


def _ending(word: str) -> str:
    stem = word.replace("_", " ")
    return stem[:-1] if stem.endswith("*") else rf"{stem}\b"


_KIND_OF = {
    word.rstrip("*").replace("_", " "): name
    for name, kind in KINDS.items()
    for word in (*kind.chinese.split(), *kind.english.split())
}
_CHINESE_WORDS = sorted((word for kind in KINDS.values() for word in kind.chinese.split()), key=len, reverse=True)
_ENGLISH_WORDS = sorted((word for kind in KINDS.values() for word in kind.english.split()), key=len, reverse=True)
_CHINESE = re.compile("|".join(_CHINESE_WORDS))
_ENGLISH = re.compile(rf"\b(?:{'|'.join(map(_ending, _ENGLISH_WORDS))})")


class LifeWord(NamedTuple):
    """One of the words, where a text has it."""

    word: str
    kind: str
    start: int


def life_words_in(folded: str, is_unspaced: bool) -> Iterator[LifeWord]:
    """Yield the words of a folded text that tell of an event."""
    for found in (_CHINESE if is_unspaced else _ENGLISH).finditer(folded):
        yield LifeWord(found[0], _KIND_OF[found[0]], found.start())


def eventfulness(folded: str, is_unspaced: bool) -> float:
    """Add up the weights of the kinds of event that a folded text tells of."""
    kinds = {_KIND_OF[word] for word in (_CHINESE if is_unspaced else _ENGLISH).findall(folded)}
    return sum(KINDS[kind].weight for kind in kinds)


def takes_back(folded: str) -> bool:
    """Tell whether a sentence seems to deny what was just said."""
    return _TAKING_BACK.search(folded) is not None


def is_unreal(folded: str) -> bool:
    """Tell whether a sentence seems to speak of what has not happened."""
    return _UNREAL.search(folded) is not None
