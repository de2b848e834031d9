"""The audit's released settings, at other feature scales."""

from isnn.paper.experiments.audit import AuditTable


class AuditScales(AuditTable):
    title = "The released settings at other feature scales"
    html = '{{ show("audit_scales") }}'
