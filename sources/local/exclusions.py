"""What is never evidence: credentials, and deepthink's own output."""

import re

_CREDENTIAL = re.compile(
    r"""(?:^|/)(?:
        \.env(?:[._-][^/]*)?(?<!example)(?<!sample)(?<!template) | \.envrc | \.dev\.vars
      | id_(?:rsa|dsa|ecdsa|ed25519)[^/]* | [._]netrc | \.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg)
      | \.(?:my\.cnf|s3cfg|boto|vault-token) | kubeconfig | (?:auth|token)\.json | wp-config\.php
      | (?:[^/]*[._-])?(?:credentials?|secrets?|passwords?|api[_-]?keys?)
        (?:\.(?:local|dev|development|prod|production|staging))?(?:\.(?:json|ya?ml|toml|ini|cfg|conf|txt|csv|xml|properties))?
      | (?:client_secret|service[_-]?account)[^/]*\.json | [^/]*_accesskeys\.csv
      | \.(?:ssh|aws|gnupg|kube|azure)/.* | \.docker/config\.json
    )$
    | \.(?:env|pem|key|p8|p12|pfx|jks|keystore|kdbx|ppk|ovpn|tfvars|tfvars\.json|tfstate|tfstate\.backup)$""",
    re.VERBOSE | re.IGNORECASE,
)
# The header with key material after it. Code and documentation that only mention the header are still read.
_PRIVATE_KEY = re.compile(
    r"PRIVATE KEY(?: BLOCK)?-----(?:(?!-----).){0,200}?[A-Za-z0-9+/]{40}"
    r"|PuTTY-User-Key-File-\d: |AGE-SECRET-KEY-1\w{58}",
    re.DOTALL,
)
_OWN_OUTPUT = re.compile(r"(?:^|/)(?:\.ai-pir-runs/|docs/deepthink/|deepthink-report\.[^/]*$)", re.IGNORECASE)


def is_credential(source: str) -> bool:
    return bool(_CREDENTIAL.search(source))


def holds_private_key(text: str) -> bool:
    return ("KEY" in text or "PuTTY" in text) and bool(_PRIVATE_KEY.search(text))


def is_own_output(source: str) -> bool:
    return bool(_OWN_OUTPUT.search(source))
