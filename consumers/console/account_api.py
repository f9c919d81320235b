"""The API for signing in and out, and for the accounts."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Path, Request, Response
from pydantic import Field

from wakeline.consumers.console.access import Access, Who
from wakeline.consumers.console.activity_api import ACTIVITY_KINDS
from wakeline.consumers.console.state import ConsoleState
from wakeline.consumers.console.typed import Body, explaining
from wakeline.consumers.store.accounts import ADMIN, ROLES, account_id
from wakeline.stream.behaviours.registry import KINDS
from wakeline.stream.routines.reading import excusable_kinds

Role = Literal[ROLES]  # type: ignore[valid-type]
Name = Annotated[str, Path(max_length=60)]


class SignIn(Body):
    name: str = Field("", max_length=200, description="With none, the password is a token")
    password: str = Field(min_length=1, max_length=4000)


class Account(Body):
    kind: Literal["user", "token"] = "user"
    role: Role | None = Field(None, description="By default as it was, or viewer")
    password: str | None = Field(None, description="By default as it was. A user with none comes in by a proxy")


def account_routes(console: ConsoleState, access: Access, tile_url: str | None) -> APIRouter:
    routes, accounts = APIRouter(prefix="/api", tags=["accounts"]), access.accounts

    def spare_self(who: Who, name: str) -> None:
        if account_id(name) == account_id(who.name or ""):
            raise HTTPException(422, "Only another admin can remove or demote you.")

    @routes.get("/session")
    def get_session(request: Request, who: Who) -> dict[str, Any]:
        """Who is asking, and what the page needs to start."""
        kinds = {"kinds": KINDS, "activities": ACTIVITY_KINDS, "excusable": list(excusable_kinds())}
        caller = {"name": who.name, "role": who.role, "can_sign_out": access.cookie_name(request) in request.cookies}
        return {"tile_url": tile_url, "extent": console.picture.extent(), **caller, **kinds}

    @routes.post("/session", status_code=204)
    def sign_in(body: SignIn, request: Request, response: Response) -> None:
        """Sets a cookie."""
        if not (cookie := access.sign_in(request, body.name.strip(), body.password)):
            raise HTTPException(401, "That name or password was wrong." if body.name else "That token was wrong.")
        name, secure = access.cookie_name(request), access.is_encrypted(request)
        accounts.end_session(request.cookies.get(name, ""))
        # With no expiry of its own, a browser drops it when it is closed.
        response.set_cookie(name, cookie, secure=secure, httponly=True, samesite="strict")

    @routes.delete("/session", status_code=204)
    def sign_out(request: Request, response: Response) -> None:
        """Ends the session, for every tab and console."""
        accounts.end_session(request.cookies.get(access.cookie_name(request), ""))
        response.delete_cookie(access.cookie_name(request), httponly=True, samesite="strict")

    @routes.get("/accounts")
    def list_accounts() -> list[dict[str, Any]]:
        return accounts.listed()

    @routes.put("/accounts/{name}")
    def put_account(name: Name, body: Account, who: Who) -> dict[str, str | None]:
        """Adds or changes a user, or makes a program's token. That is shown only this once."""
        if body.role not in (None, ADMIN):
            spare_self(who, name)
        if body.kind == "token" and body.password is not None:
            raise HTTPException(422, "A token has no password.")
        with explaining():
            token = accounts.put_token(name, body.role) if body.kind == "token" else None
            if not token:
                accounts.put_user(name, body.role, body.password)
        made = accounts.named(name) or {}
        changed = f"{made['name']}, a {made['kind']} with the role {made['role']}"
        console.changes.add(who.name, "account", "set", changed + ", and a new password" * bool(body.password))
        return {"token": token}

    @routes.delete("/accounts/{name}", status_code=204)
    def remove_account(name: Name, who: Who) -> None:
        """Its sessions end, or its token is revoked."""
        spare_self(who, name)
        with explaining():
            if not accounts.remove(name):
                raise HTTPException(404, "There is no such account.")
        console.changes.add(who.name, "account", "removed", name)

    return routes
