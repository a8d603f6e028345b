"""Every route that gives or takes away access. The main route table includes these."""

from verger.gateway.access import session_routes, token_routes

ACCESS_ROUTES = (*token_routes.ROUTES, *session_routes.ROUTES)
