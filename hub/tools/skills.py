from hub.tools.definitions import Tool

TOOLS: tuple[Tool, ...] = ()
