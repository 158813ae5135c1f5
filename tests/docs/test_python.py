import pytest

from tests.docs.pages import PAGES, blocks


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_the_pages_examples_run_as_one_script(page):
    exec(compile("".join(blocks(page, "python")), page.name, "exec"), {})
