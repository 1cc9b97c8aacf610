from reportgen.cells.xml_stream import Element  # noqa: F401
