"""A sum, count or grouping that an explorer asks code to work out over a whole table."""

from typing import Literal

from pydantic import BaseModel, Field


class Filter(BaseModel):
    column: str
    operator: Literal["=", "!=", "<", "<=", ">", ">=", "contains"]
    value: str = Field(description="Dates as YYYY, YYYY-MM or YYYY-MM-DD. Several = on one column mean any of them.")


class Grouping(BaseModel):
    column: str
    by: Literal["value", "year", "month"]


class Calculation(BaseModel):
    path: str
    sheet: str | None
    operation: Literal["sum", "count", "mean", "median", "min", "max"]
    column: str | None = Field(description="Null to count rows.")
    filters: list[Filter] = Field(max_length=6)
    group_by: list[Grouping] = Field(max_length=2)

    def in_brief(self) -> str:
        filters = (f"{each.column} {each.operator} {each.value}" for each in self.filters)
        groups = (f"/ {each.column}" for each in self.group_by)
        return ", ".join([f"{self.operation}({self.column or ''})", *filters, *groups])
