//! Read, write, resample and mix machine recordings, and read their on/off logs.
