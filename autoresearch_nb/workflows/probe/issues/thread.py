"""An issue with its comments. It is stored with the run's options."""

from pydantic import BaseModel


class Post(BaseModel, frozen=True):
    by: str = ""
    text: str
    """Markdown."""


class Thread(BaseModel, frozen=True):
    key: str = ""
    """Its number, or in Jira its key."""
    url: str = ""
    title: str
    posts: list[Post]
    """The description, and then each comment."""
    left_out: list[str] = []
    """Lines that were taken for a template's."""

    def named_posts(self) -> dict[str, Post]:
        """Those that say something, by the name that their statements have as their source."""
        return {f"comment {at}" if at else "issue": post for at, post in enumerate(self.posts) if post.text.strip()}
