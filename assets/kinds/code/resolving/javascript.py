"""JavaScript, TypeScript and Vue."""

from collections.abc import Mapping

from assets.kinds.code.facts import FILE, Facts
from assets.kinds.code.resolving.javascript_modules import Modules
from assets.kinds.code.resolving.rules import EXTERNAL, Folder, Module, Namespace, Rules

# Of the language, of browsers, of Node, and of the tools that set their own.
_GLOBALS = """
    AbortController Array ArrayBuffer Audio BigInt Blob Boolean Buffer CustomEvent DOMParser
    DataView Date Element Error Event EventSource EventTarget File FileReader FormData Function
    HTMLElement Headers Image Intl JSON Map Math MutationObserver Node Notification Number
    Object Option Promise Proxy Range RangeError Reflect RegExp Request ResizeObserver Response
    Set String Symbol SyntaxError Text TextDecoder TextEncoder TypeError URL URLSearchParams
    Uint8Array WeakMap WeakRef WeakSet WebSocket Worker XMLHttpRequest addEventListener alert
    atob btoa cancelAnimationFrame clearImmediate clearInterval clearTimeout close confirm
    console crypto decodeURI decodeURIComponent document encodeURI encodeURIComponent escape
    eval fetch getComputedStyle history isFinite isNaN localStorage location matchMedia module
    navigator open parseFloat parseInt performance postMessage print process prompt
    queueMicrotask removeEventListener requestAnimationFrame require sessionStorage setImmediate
    setInterval setTimeout structuredClone unescape window after afterAll afterEach before
    beforeAll beforeEach context cy describe expect it jest suite test vi $ jQuery React define
    $emit $t Component KeepAlive Suspense Teleport Transition TransitionGroup computed
    defineEmits defineExpose defineModel defineOptions defineProps defineSlots ref watch
    withDefaults
"""
_COMMON_METHODS = """
    add addEventListener append appendChild apply at bind blur call catch charAt clear click
    close concat contains debug delete emit end endsWith entries error every exec fill filter
    finally find findIndex flat flatMap focus forEach get getAttribute getTime has
    hasOwnProperty includes indexOf info join json keys lastIndexOf log map match next off on
    once pop preventDefault push querySelector querySelectorAll reduce remove removeChild
    removeEventListener replace replaceAll reverse send set setAttribute shift slice some sort
    splice split startsWith stopPropagation substring test text then toFixed toJSON toLowerCase
    toString toUpperCase trim unshift valueOf values warn write
"""


class JavaScriptRules(Rules):
    constructors = ("constructor",)
    common_methods = frozenset(_COMMON_METHODS.split())
    plain_functions = frozenset({"expect", "fetch", "querySelector", "createElement", "split"})
    item_methods = frozenset({"find", "findLast", "pop", "shift", "at"})
    same_methods = frozenset({"filter", "slice", "sort", "reverse", "concat", "splice", "values"})
    call_method = "<call>"

    def __init__(self, files: Mapping[str, Facts]) -> None:
        super().__init__(files)
        self._modules = Modules(files)
        self._globals = frozenset(_GLOBALS.split())

    def find_module(self, path: str, module: str) -> Module:
        return self._modules.find(path, module)

    def submodule(self, module: str | Namespace | Folder, name: str) -> Module:
        """The default of a module that has none, as in CommonJS, is the module."""
        return module if name == "default" else None

    def exports(self, path: str) -> int:
        scope: int = self.files[path].extra.get("exports", FILE)
        return scope

    def whole_export(self, path: str) -> str:
        return "<whole>"

    def in_everything(self, path: str, name: str) -> bool:
        return name not in ("default", "<whole>")

    def is_static(self, path: str, definition: int) -> bool:
        return definition in self.files[path].extra.get("static", ())

    def predefined(self, path: str, name: str) -> Module:
        """Any other may be another script's global, or be imported by a build tool."""
        return EXTERNAL if name in self._globals else None


RULES = JavaScriptRules
