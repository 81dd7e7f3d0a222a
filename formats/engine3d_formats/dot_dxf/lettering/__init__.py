"""Text as faces. ezdxf lays it out, in fonts that come with the package, so that it is the same on every machine."""
