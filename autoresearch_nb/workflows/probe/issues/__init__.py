"""A GitHub, GitLab or Jira issue as what a probe starts from."""
