"""NMEA 0183 for a ship's bridge navigational watch alarm system."""
