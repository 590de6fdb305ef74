"""Logging in, roles, and the guards on every request."""

import re

import pytest

from tests.stack.web.looks import check_looks

PASSWORD = "a long enough password"


def invited(admin, name, role="marker"):
    return admin.post("/api/users", json={"name": name, "role": role}).json()["link"]


def joined(site, admin, name):
    browser = site.http()
    assert browser.post(invited(admin, name), json={"password": PASSWORD}).is_success
    return browser


def test_nothing_of_the_api_or_of_an_exam_answers_without_a_login(site):
    stranger = site.http()
    paths = stranger.get("/openapi.json").json()["paths"]
    assert paths
    for path, operations in paths.items():
        for method in operations:
            assert stranger.request(method, re.sub(r"{.*?}", "1", path)).status_code == 401, path
    assert stranger.get("/api/nothing").status_code == 401
    assert stranger.get("/exams/any").headers["location"] == "/login?next=/exams/any"


def test_a_link_logs_in_once(site):
    link, first = f"/login/{site.secret('admin', 'link', 'admin')}", site.http()
    cookie = first.get(link).headers["set-cookie"]
    assert "HttpOnly" in cookie
    assert first.get("/api/me").json()["role"] == "admin"
    assert site.http().get(link).status_code == 403


def test_an_invitation_survives_a_look_and_a_short_password_but_not_its_use(site, admin):
    link, guest = invited(admin, "marker one"), site.http()
    assert "marker one" in guest.get(link).text
    assert guest.post(link, json={"password": "short"}).status_code == 422
    assert guest.post(link, json={"password": PASSWORD}).is_success
    assert guest.get("/api/me").json()["name"] == "marker one"
    assert site.http().post(link, json={"password": PASSWORD}).status_code == 403
    assert guest.get("/api/users").status_code == 403
    assert guest.post("/api/users/admin/invitation").status_code == 403


@pytest.mark.parametrize("has_account", [True, False])
def test_guessing_is_slowed_whether_or_not_the_name_exists(site, admin, has_account):
    name, guesser = f"guessed {has_account}", site.http()
    if has_account:
        joined(site, admin, name)
    tries = [guesser.post("/login", json={"name": name, "password": "wrong"}) for _ in range(5)]
    assert {each.status_code for each in tries} == {401}
    slowed = guesser.post("/login", json={"name": name.upper(), "password": PASSWORD})
    assert (slowed.status_code, "retry-after" in slowed.headers) == (429, True)


def test_logging_out_a_new_password_and_disabling_each_end_a_session(site, admin):
    first, second, login = joined(site, admin, "leaver"), site.http(), {"name": "Leaver"}
    second.post("/login", json=login | {"password": PASSWORD})
    second.put("/api/me/password", json={"password": PASSWORD * 2})
    assert [each.get("/api/me").status_code for each in (first, second)] == [401, 200]
    first.cookies = dict(second.cookies)
    second.post("/logout")
    assert first.get("/api/me").status_code == 401
    program = site.http("leaver")
    admin.put("/api/users/leaver", json={"role": "marker", "disabled": True})
    assert program.get("/api/me").status_code == 401
    assert second.post("/login", json=login | {"password": PASSWORD * 2}).status_code == 401


def test_a_token_works_until_it_is_revoked(site, admin):
    token = admin.post("/api/me/tokens", json={"label": "timetable"}).json()["token"]
    program, headers = site.http(), {"Authorization": f"Bearer {token}"}
    assert program.get("/api/me", headers=headers).is_success
    listed = admin.get("/api/me/tokens").json()["items"]
    (made,) = [each["id"] for each in listed if each["label"] == "timetable"]
    assert site.http("other").delete(f"/api/me/tokens/{made}").status_code == 404
    admin.delete(f"/api/me/tokens/{made}")
    assert program.get("/api/me", headers=headers).status_code == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "elsewhere.example"}, 400),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://elsewhere.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
    ],
)
def test_another_hosts_or_sites_request_is_refused(admin, headers, status):
    assert admin.post("/api/me/tokens", json={"label": "x"}, headers=headers).status_code == status


def test_a_body_is_bounded(site, admin):
    assert site.http().post("/login", json={"name": "x" * 2**20}).status_code == 413
    assert admin.post("/api/me/tokens", json={"label": "x" * 2**21}).status_code == 413


def test_the_login_page_leads_only_to_this_site(site):
    shown = site.http().get("/login", params={"next": "//elsewhere.example"})
    assert "elsewhere" not in shown.text
    assert "default-src 'none'" in shown.headers["content-security-policy"]


def test_lists_come_in_pages(site, admin):
    for name in ("page a", "page b"):
        site.http(name)
    whole = admin.get("/api/users").json()
    first = admin.get("/api/users", params={"limit": 2}).json()
    rest = admin.get("/api/users", params={"offset": first["next"]}).json()
    assert (first["items"] + rest["items"], rest["next"]) == (whole["items"], None)


def test_an_admin_invites_someone_in_the_browser(visit):
    page = visit("/people")
    page.get_by_label("Name").fill("组长甲")
    page.get_by_role("button", name="Invite").click()
    page.locator("#invitation").wait_for()
    check_looks(page)
    guest = visit(page.locator("#invitation code").inner_text(), None, language="zh", width=390)
    check_looks(guest)
    guest.get_by_label("密码").fill(PASSWORD)
    guest.keyboard.press("Enter")
    guest.get_by_role("link", name="组长甲").click()
    check_looks(guest)
    guest.get_by_role("button", name="退出登录").click()
    guest.get_by_role("heading", name="登录").wait_for()
