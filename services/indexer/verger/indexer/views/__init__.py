"""A vault as people look at it: listed, drawn, rendered, summarised and examined."""
