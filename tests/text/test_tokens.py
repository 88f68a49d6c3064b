from hub.text.tokens import estimate_tokens


def test_a_long_text_costs_what_its_parts_do():
    part = "Deploy  v2.14 到生产, café.\n"
    assert estimate_tokens(part) == 19
    assert estimate_tokens(part * 10_000) == 190_000
