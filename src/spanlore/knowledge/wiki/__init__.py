"""From the pages of a MediaWiki dump to entries."""
