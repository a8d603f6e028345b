"""Every request, reply and event, each declared once.

A request's docstring is its description in the OpenAPI document. A reply's field that has a
default is optional, and is left out of the JSON while it holds that default.
"""
