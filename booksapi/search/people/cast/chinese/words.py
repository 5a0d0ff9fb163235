"""The words of grammar, titles and roles that stand round Chinese names, as folding gives them. None is a name."""

import sys

import numpy as np
from numpy.typing import NDArray


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _table(characters: str) -> NDArray[np.bool_]:
    """Make a table that says of each folded code whether it is one of these characters."""
    table = np.zeros(sys.maxunicode + 1, dtype=bool)
    table[list(map(ord, characters))] = True
    return table


# What only a person does, just after their name: speaking, hearing, thinking, a gesture, leading troops.
ACTS = "道曰说问笑答叹喊听闻想摇皱愣忙怒引"
IS_ACT = _table(ACTS)
# What stands before a person who is met, told or ordered.
_MEETING = "见与和同跟对向被叫请问谓令命让给替唤拜报告诉找帮杀遣"
TAKES_A_PERSON = _table(_MEETING)
# What stands before a kind of person, and not before a name: 一个和尚, 这位客人.
COUNTS_A_NOUN = _table("个位些众员伙群每各")
TAKES_A_PLACE = _table("在到至往入回守进出于离赴奔投取攻")
# What stands before a name without being a part of another word.
ENDS_BEFORE_A_NAME = _table(_MEETING + "是乃了的着把将那这个为")

# No name opens or ends with one of these, though strings that do may act and be met as names are: 众头领, 宝玉又.
NEVER_FIRST = frozenset("众各两这那我你他她其此该某有自只谁几数本敝贫")
NEVER_LAST = frozenset("道曰说问笑答叹喊听想看忙怒引便又也都却就等们了着不只因亦遂乃即")
# These make another name of a name: a pet form of it, and that of the bearer's wife.
PET_ENDING, WIFE_OF = "儿", "家的"
NAME_ENDINGS = frozenset({PET_ENDING, WIFE_OF})
# Three characters before a name that hold one of these are an order, an office or a tie, and no nickname.
NOT_IN_AN_EPITHET = frozenset(_MEETING + "之的了是乃为将员个位名号弟兄妻女州军使说到至在国")

# A character between a verb and one of these is a surname, as in 见林先生, unless it is one of the next.
AFTER_A_SURNAME = _words("氏 某 先生 夫人 太太 小姐 姑娘 将军 大人 大哥 大爷 老师 公子")
NOT_SURNAMES = frozenset("大小老二三四五少太家人名姓过了着是的得知时上下前后")

# After a surname, each of these addresses a bearer of it.
OFFICES = _words(
    """将军 丞相 都督 太师 太尉 太守 司徒 军师 元帅 总兵 先锋 皇叔 使君 国舅 尚书 侍郎 御史 学士 知府 知县 县令 刺史
    大人 中堂 枢密 教头 都头 提辖 押司 制使 管营 节级 员外 官人 大官人 头领 寨主 庄主 船主 掌门 帮主 教主 大侠 道长
    真人 长老 掌柜 老板 先生 老师 教授 医生 大夫 律师 经理 主任 书记 局长 队长 校长 厂长 县长 处长 科长 部长 团长
    连长 警官 同志 师傅 博士"""
)
# So do these, among people of one generation.
OF_MEN, OF_WOMEN = _words("公 某 兄 郎 大哥 二哥 三哥 贤弟 兄弟"), _words("姑娘 妹妹 姐姐 丫头")
# After a surname, these as often mean a wife, a parent or a child of its best-known bearer.
_KIN = _words(
    """夫人 太太 奶奶 娘子 娘娘 小姐 哥哥 弟弟 大姐 二姐 三姐 大嫂 嫂子 公子 少爷 相公 老爷 大爷 二爷 三爷 爷爷 太爷
    太公 公公 婆婆 妈妈 爸爸 母亲 父亲 姨妈 姨娘 姑妈 舅舅 叔叔 伯伯 阿姨 婶子 大叔 大娘 大妈 姥姥 嬷嬷 老太太
    老爷子 大奶奶 二奶奶 师父 师兄 师弟 师姐 师妹 师叔 兄长 公主 太后 皇后 贵妃 太子 王爷 大王"""
)
# These stand for whoever has the role in a scene.
_ROLES = _words(
    """皇帝 皇上 天子 陛下 圣上 万岁 主公 主人 寡人 殿下 父王 国王 番王 大臣 群臣 百官 多官 诸将 二将 府尹 判官 左右
    军士 军人 军官 士兵 壮士 百姓 家人 下人 来人 从人 差人 公人 小人 别人 人家 旁人 何人 二人 三人 四人 一人 土人
    对方 使者 探子 小二 店家 店主 酒保 伙计 庄客 小厮 丫鬟 小丫头 婆子 媳妇 姐儿 哥儿 妇人 女子 男子 女人 男人 女孩
    男孩 少女 少年 青年 孩子 孩儿 儿子 女儿 丈夫 妻子 老婆 夫妻 父子 老者 老人 老头 老汉 老儿 汉子 大汉 和尚 道人
    道士 老道 僧人 童子 童儿 徒弟 弟子 学生 客人 朋友 好汉 英雄 妖精 妖怪 妖王 小妖 菩萨 土地 小弟 在下 老夫 老身
    贫道 贫僧 末将 奴才 卑职 下官 洒家 大伙 大众 诸位 列位 警察 司机 护士 记者 读者 作者 用户 古人 后人 俗语 常言
    管家 公差 差役 钦差 巡捕 捕快 恶人 洋人 贼人 老头子 店小二 标下 上头 上面 下面"""
)
AFTER_A_NAME = OFFICES | OF_WOMEN | _KIN | {title for title in OF_MEN if len(title) > 1}
TITLES = AFTER_A_NAME | _ROLES

# What stands between two people in a list, or between a speaker and a hearer.
JOINERS = _words("、 与 和 同 跟 及 并 对 向 问 谓 见 叫 便问 便向 又问 笑向 因问")

# Before the name, a word that gives it or a tie to someone else; after it, what the person is.
DESCRIPTION = (
    r"(?:名叫|名唤|叫做|叫作|唤做|唤作|名字叫|名为|一个叫|乃|之[子女弟妻兄父母]|[儿孙侄]子|女儿|丫[头鬟])\w{0,4}\ufffc"
    r"|\ufffc,?(?:者,|乃|[本原]是|是\w*[个位的]|今年|年方|\w{0,6}人[氏也])"
)
