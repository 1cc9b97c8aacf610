from reportgen.study.sheet import _content as read_bytes  # noqa: F401
from reportgen.study.sheet import _text as as_text  # noqa: F401
