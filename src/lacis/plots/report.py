"""A result as HTML: a page that needs no other file, and a fragment for notebooks."""

import logging
import warnings
from base64 import b64encode
from html import escape
from typing import Any

import pandas as pd

from lacis.plots.gallery import gallery_of, plot
from lacis.results import Result
from lacis.version import installed_release

OPENING = '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n<meta name="generator" content="lacis">\n'
_MOST_ROWS = 200
_DPI = 200
_STYLE = """
body { font: 16px/1.55 system-ui, sans-serif; color: #222; background: #fff; max-width: 58rem; margin: 2.5rem auto;
       padding: 0 1.2rem }
h1 { margin-bottom: 0 }
h2 { font-size: 1.2rem; margin-top: 2.4rem; padding-bottom: .2rem; border-bottom: 1px solid #ddd; break-after: avoid }
pre { font-size: .8rem; background: #f6f6f4; padding: 1rem; white-space: pre-wrap; overflow-wrap: anywhere }
figure { margin: 0; break-inside: avoid }
figcaption, .note { color: #555; font-size: .9rem }
img { display: block; margin: 0 auto .5rem }
.table { max-height: 24rem; overflow: auto }
table { border-collapse: collapse; font-size: .85rem; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .8rem; text-align: right; border-bottom: 1px solid #eee }
th { position: sticky; top: 0; background: #f6f6f4 }
@media print { .table { max-height: none } }
"""

log = logging.getLogger(__name__)


def page(result: Result[Any]) -> str:
    gallery = gallery_of(result)
    sections = [
        ("Summary", f"<pre>{escape(result.summary())}</pre>"),
        *((picture.title, _figure(result, name, _DPI)) for name, picture in gallery.pictures.items()),
        *((f"Table: {title.lower()}", _table(table)) for title, table in gallery.tables(result).items()),
        ("Methods", f"<p>{escape(result.methods())}</p>"),
    ]
    body = "\n".join(f"<section><h2>{title}</h2>\n{content}</section>" for title, content in sections)
    return (
        f'{OPENING}<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{gallery.title}</title>\n<style>{_STYLE}</style>\n</head>\n<body>\n<h1>{gallery.title}</h1>\n"
        f'<p class="note">A report by lacis {installed_release()}</p>\n{body}\n</body>\n</html>\n'
    )


def fragment(result: Result[Any]) -> str:
    # These classes keep a notebook's MathJax from typesetting what lies between two dollar signs.
    summary = f'<pre style="white-space: pre-wrap">{escape(result.summary())}</pre>'
    return f'<div class="tex2jax_ignore mathjax_ignore">{summary}{_figure(result, "overview", 110)}</div>'


def _figure(result: Result[Any], name: str, dpi: int) -> str:
    try:
        figure = plot(result, name)
        caption = escape(figure.caption)
        if figure.blank:
            return f'<p class="note">{caption}</p>'
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from font")  # for each letter; the tables have them
            source = f"data:image/png;base64,{b64encode(figure.png(dpi)).decode()}"
    except Exception as error:  # one picture is not worth the rest of the report
        log.warning("The picture %r could not be drawn: %r", name, error)
        return f'<p class="note">This picture could not be drawn: {escape(repr(error))}</p>'
    image = f'<img alt="{name}" width="{figure.get_figwidth() * 110:.0f}" style="max-width: 100%" src="{source}">'
    return f"<figure>{image}<figcaption>{caption}</figcaption></figure>"


def _table(table: pd.DataFrame) -> str:
    def cell(value: Any) -> str:
        if not isinstance(value, float):
            return escape(str(value))
        return "" if pd.isna(value) else f"{value:,.1f}" if abs(value) >= 100 else f"{round(value, 8):.3g}"

    if table.empty:
        return '<p class="note">None.</p>'
    titles = "".join(f"<th>{cell(title).replace('_', ' ')}</th>" for title in table)
    rows = "\n".join(
        f"<tr>{''.join(f'<td>{cell(value)}</td>' for value in row)}</tr>"
        for row in table.head(_MOST_ROWS).itertuples(index=False)
    )
    more = f'<p class="note">The first {_MOST_ROWS} of {len(table):,} rows.</p>' * (len(table) > _MOST_ROWS)
    return f'<div class="table"><table><thead><tr>{titles}</tr></thead><tbody>\n{rows}</tbody></table></div>{more}'
