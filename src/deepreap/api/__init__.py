"""The functions of the public interface. Each joins parts of the library, and holds no method."""
