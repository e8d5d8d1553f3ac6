import shutil

import pytest
from playwright.sync_api import expect

from browsing import PATIENCE_MS, chromium, running_studio


class Tab:
    """The studio's page, as a user works it."""

    def __init__(self, page, folder):
        self.page, self._folder = page, folder
        self.cards, self.alerts = page.locator("article"), page.get_by_role("alert")
        self.labels = page.locator(".figure-label div:first-child")

    def field(self, label):
        return self.page.get_by_label(label, exact=True).filter(visible=True)

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).first.click()

    def choose(self, label, option):
        self.page.locator(".q-select:visible", has_text=label).click()
        self.page.get_by_role("option", name=option).click()

    def fill(self, **fields):
        for label, value in fields.items():
            self.field(label).fill(str(value))

    def type(self, text, into="What does the figure do?"):
        self.field(into).fill(text)
        self.field(into).press("Enter")

    def make(self, text, **fields):
        count = self.cards.count()
        self.fill(**fields)
        self.type(text)
        self.settle(count + 1)

    def settle(self, clips):
        expect(self.cards).to_have_count(clips)
        expect(self.page.locator(".job")).to_have_count(0)

    def upload(self, *files, button="Open a file"):
        with self.page.expect_file_chooser() as dialog:
            self.click(button)
        dialog.value.set_files(files)

    def save(self):
        with self.page.expect_download() as download:
            self.click("Save")
        download.value.save_as(path := self._folder / download.value.suggested_filename)
        expect(self.page.get_by_role("dialog")).to_have_count(0)
        return path

    def download(self, suffix, card=0):
        """Cards count from the newest."""
        self.cards.nth(card).get_by_role("button", name="Download").click()
        self.click(suffix[1:].upper())
        return self.save()


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def own_workspace(trained, tmp_path_factory):
    return shutil.copytree(trained, tmp_path_factory.mktemp("studio") / "workspace")


@pytest.fixture(scope="session")
def address(own_workspace):
    with running_studio(own_workspace) as url:
        yield url


@pytest.fixture
def open_tab(browser, tmp_path):
    """Tabs of one window, which may raise no script error and ask no other site for anything."""
    errors, strays = [], []

    def open_at(url):
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda r: r.url.startswith((url, "data:", "blob:")) or strays.append(r))
        page.goto(url)
        expect(page.locator(".figure-label")).to_have_count(1)
        return Tab(page, tmp_path)

    with browser.new_context(viewport={"width": 900, "height": 600}) as context:
        context.set_default_timeout(PATIENCE_MS)
        yield open_at
    assert (errors, strays) == ([], [])


@pytest.fixture
def tab(open_tab, address):
    return open_tab(address)
