"""What is known of a vault's files, in memory: names, links, properties, and who sees what."""
