"""The routes for tokens and sessions, which the main route table includes."""

from verger.gateway.access import handlers as access
from verger.gateway.route import Route

ACCESS_ROUTES = (
    Route("POST", "/api/tokens", access.CreateToken, access.create_token, status=201),
    Route("GET", "/api/tokens", access.ListTokens, access.list_tokens),
    Route("DELETE", "/api/tokens/{id}", access.RevokeToken, access.revoke_token),
    Route("POST", "/api/session", access.SignIn, access.sign_in),
    Route("GET", "/api/session", access.GetSession, access.get_session),
    Route("DELETE", "/api/session", access.SignOut, access.sign_out),
    Route("POST", "/api/session/link", access.CreateSignInCode, access.create_sign_in_code),
)
