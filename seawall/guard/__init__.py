"""What an agent may do: the policy, shell analysis, the diff check and the audit log."""
