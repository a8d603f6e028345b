"""Every route that gives or takes away access. The main route table includes these."""

from verger.gateway.access import connect, session_routes, token_routes
from verger.gateway.oauth import client_routes, consent, discovery

ACCESS_ROUTES = (
    *token_routes.ROUTES,
    *session_routes.ROUTES,
    *connect.ROUTES,
    *discovery.ROUTES,
    *client_routes.ROUTES,
    *consent.ROUTES,
)
