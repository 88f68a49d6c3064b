import pytest

from tests.code.steps import facts_of, links_of

SHOP = {
    "lib/cart.rb": """
        module Shop
          # Holds items.
          class Cart < Base
            include Saves
            LIMIT = 10
            attr_reader :item

            # Starts empty.
            def initialize(size = 0)
              @item = Item.new
            end

            def self.total; end
            def total; end
            class << self
              def build = new
            end
          end
        end
    """,
    "lib/more.rb": """
        module Shop
          class Base
            def save; end
            def run(x); end
          end
          module Saves
            def save; end
          end
          Item = Struct.new(:grams) do
            def weigh; end
          end
        end
        class Shop::Cart
          def size=(size); end
        end
    """,
}
WEIGH = "-> lib/more.rb:Shop.Item.weigh"
MADE = {"-> lib/cart.rb:Shop.Cart", "-> lib/cart.rb:Shop.Cart.initialize"}


def test_symbols():
    found = facts_of(SHOP)["lib/cart.rb"].definitions[1:]
    assert [(one.kind, one.qualified, one.signature, one.doc) for one in found[:6]] == [
        ("interface", "Shop", "module Shop", ""),
        ("class", "Shop.Cart", "class Cart < Base", "Holds items."),
        ("variable", "Shop.Cart.LIMIT", "LIMIT = 10", ""),
        ("method", "Shop.Cart.item", "attr_reader :item", ""),
        ("method", "Shop.Cart.initialize", "def initialize(size = 0)", "Starts empty."),
        ("method", "Shop.Cart.total", "def self.total", ""),
    ]


@pytest.mark.parametrize(
    ("body", "calls"),
    [
        ("save", {"-> lib/more.rb:Shop.Saves.save"}),
        ('"#{self.save}"', {"-> lib/more.rb:Shop.Saves.save"}),
        ("super", {"-> lib/more.rb:Shop.Base.run"}),
        ("@item.weigh", {WEIGH}),
        ("item&.weigh", {"-> lib/cart.rb:Shop.Cart.item", WEIGH}),
        ("cart = Cart.new; cart.size = 1", {*MADE, "-> lib/more.rb:Shop.Cart.size="}),
        ("::Shop::Cart.new 1", MADE),
        ("Cart.build.save", {"-> lib/cart.rb:Shop.Cart.build", "-> lib/more.rb:Shop.Saves.save"}),
        ("save = 1; save", set()),
        ("x.each { |save| puts save }", set()),
        ("File.save; [].weigh", set()),
        ("x.weigh", {"?> lib/more.rb:Shop.Item.weigh"}),
    ],
)
def test_calls(body, calls):
    main = f"module Shop\nclass Main < Cart\ndef run(x)\n{body}\nend\nend\nend"
    found = {one for one in links_of(SHOP | {"main.rb": main}) if one.startswith("main.rb")}
    assert found == {f"main.rb:Shop.Main.run {one}" for one in calls}


def test_a_class_method_is_not_the_instances():
    files = {
        "job.rb": """
            class Job
              def self.call = Job.new.call.done
              def call = Result.new
            end
            class Result
              def done; end
            end
        """
    }
    assert "job.rb:Job.call -> job.rb:Result.done" in links_of(files)


def test_mixins_requires_and_callbacks():
    files = SHOP | {
        "lib/gift.rb": """
            require "cart"
            require "json"
            require_relative "more"
            class Gift < Shop::Base
              before_save :wrap
              def wrap; end
            end
        """
    }
    assert links_of(files, "imports") == {
        "lib/gift.rb -> lib/cart.rb",
        "lib/gift.rb -> lib/more.rb",
    }
    assert links_of(files, "extends") == {
        "lib/cart.rb:Shop.Cart -> lib/more.rb:Shop.Base",
        "lib/cart.rb:Shop.Cart -> lib/more.rb:Shop.Saves",
        "lib/gift.rb:Gift -> lib/more.rb:Shop.Base",
    }
    assert "lib/gift.rb:Gift -> lib/gift.rb:Gift.wrap" in links_of(files, "uses")


def test_an_inner_class_does_not_call_the_methods_around_it():
    text = """
        module Shop
          def self.logger; end
          class Cart < Outside
            def size; end
            def total
              logger
              size
            end
          end
        end
    """
    assert links_of({"a.rb": text}) == {"a.rb:Shop.Cart.total -> a.rb:Shop.Cart.size"}


def test_a_method_that_is_named_as_a_class_is_not_the_class():
    text = "class Array; end\ndef items; end\ndef all; Array(items); end"
    assert links_of({"a.rb": text}) == {"a.rb:all -> a.rb:items"}
