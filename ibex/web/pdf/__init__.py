"""A PDF's text layer, recast as the HTML that the page model reads."""

from ibex.web.pdf.process import pdf_as_html

__all__ = ["pdf_as_html"]
