"""The vocabulary of synthetic posts and profiles. Each theme is (English, Chinese) words."""

THEMES = {
    "common": (
        "the a to and of in is for on this that with today new just about more people time good "
        "week work home city news think know after before again still really morning night team "
        "coffee train music game weather lunch book garden photo weekend project meeting idea "
        "update story friend street market school office question answer plan little long early",
        "的 了 是 在 我们 今天 大家 这个 还是 已经 觉得 时间 工作 城市 新闻 朋友 早上 晚上 周末 "
        "咖啡 音乐 天气 午饭 照片 计划 问题 学校 市场 会议 故事 真的 一起 知道 可以",
    ),
    "phishing": (
        "phishing login spoofed inbox credentials lure sender password fake email attachment",
        "钓鱼 登录 伪造 邮箱 密码 诱饵 发件人 假冒 邮件 附件",
    ),
    "malware": (
        "malware ransomware trojan payload infected backdoor botnet encrypted worm loader sample",
        "病毒 勒索 木马 感染 后门 僵尸 加密 蠕虫 样本 查杀",
    ),
    "breach": (
        "breach leaked database records exposed customers stolen dump disclosure bucket privacy",
        "泄露 数据库 记录 曝光 客户 窃取 隐私 披露 外泄 名单",
    ),
    "other": (
        "recipe football holiday concert painting bicycle cinema puppy hiking bakery chess",
        "菜谱 足球 假期 演唱会 绘画 自行车 电影 小狗 爬山 面包",
    ),
    "abnormal": (
        "free winner prize click cash bonus cheap offer subscribe guaranteed jackpot discount",
        "免费 中奖 奖品 点击 现金 红包 低价 优惠 代购 返利",
    ),
    "witness": (
        "I my outside window hear see feel shaking smell our roof here",
        "我 我家 窗外 听到 看到 感觉 摇晃 闻到 屋顶 这里",
    ),
    "hearsay": (
        "reports officials donate prayers according authorities toll thoughts relief agency",
        "报道 官方 捐款 祈祷 据悉 当局 伤亡 救援 机构 通报",
    ),
    "rumour": (
        "shocking secret unconfirmed hidden insiders allegedly urgent forward coverup",
        "震惊 秘密 内幕 据说 紧急 扩散 隐瞒 爆料",
    ),
    "doubt": (
        "source false doubt hoax proof debunked untrue verify",
        "来源 假的 怀疑 谣言 证据 辟谣 求证 不实",
    ),
    "flood": ("flood river water rain levee submerged", "洪水 河流 积水 暴雨 堤坝 淹没"),
    "quake": ("earthquake tremor magnitude rubble aftershock", "地震 震感 震级 废墟 余震"),
    "fire": ("wildfire smoke flames ash blaze evacuate", "山火 浓烟 火焰 灰烬 撤离"),
}
TOPICS = ["other", "phishing", "malware", "breach"]
EVENT_CATEGORIES = ["flood", "quake", "fire"]

TOWNS = ["Mockford", "Sampleton", "Testwick", "Dummyvale", "Stubhaven", "Fauxbury"]
INTERESTS = (  # noqa: SIM905
    "astronomy baking birds boats ceramics chess cycling drums ferns fossils glaciers insects jazz "
    "kites knitting maps moss origami poetry puzzles radio robots rowing stamps tea trains"
).split()
HANDLE_NOUNS = (  # noqa: SIM905
    "anvil bucket cactus doorknob easel funnel gasket hinge inkpot jigsaw kettle lantern magnet "
    "noodle oboe pebble quilt rivet spatula teapot umbrella valve widget yoyo zipper"
).split()
VISIT_CATEGORIES = ["news", "shopping", "games", "study", "video", "sport"]
