"""Lays a seed's strokes over a photo, each in the colour that the photo has at its middle."""

import torch
from torch import Tensor, nn

from scube_plugins.stylizers.strokes import Brush
from scube_training.stylizer.planes import blur, enlarged, positions
from scube_training.stylizer.sheets import LEVELS, PLANES, SHEET, stroke_sheets
from scube_training.stylizer.survey import Survey

_SWAY, _SWAY_LENGTH = 9, 40
"""In pixels. Slow waves bend the strokes, and keep a sheet's repeats from lining up."""
_LIGHT_VARIETY, _COLOUR_VARIETY = 0.5, 0.85
_BRISTLES, _LINES = 0.05, 0.5
_STRICTNESS = (0.3, 1.8)
"""On the surround and on the subject. The higher, the more of the photo shows through a stroke."""


class Brushwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.sheets = nn.Buffer(torch.from_numpy(stroke_sheets()).flatten(0, 2), persistent=False)

    def forward(self, photo: Survey, brush: Brush[Tensor], boldness: Tensor) -> list[Tensor]:
        """The photo's standardised colours in strokes, and the shade of bristles and outlines."""
        under, edge, bristles, variety = self._strokes(photo, brush)
        freedom = enlarged(boldness * photo.freedom)
        lines = (1 - edge * 0.6).relu() * (brush.outline * _LINES)
        marks = (bristles - lines) * enlarged(boldness * photo.texture)
        # Edges, letters and eyes clash with the stroke that would cover them, and so show through.
        clash = (under - photo.colours).square().sum(1, keepdim=True)
        clash = clash * enlarged(photo.by_focus(_STRICTNESS))
        cover = enlarged(1 - photo.skin) / (1 + clash.square())
        # The look-ups take the nearest entry, which leaves edges jagged.
        planes = blur(torch.cat([(under + variety * freedom) * cover, cover, marks], 1), 3)
        paint, coat, marks = planes.split([3, 1, 1], 1)
        return [photo.colours + cover * (paint - coat * photo.colours), marks]

    def _strokes(self, photo: Survey, brush: Brush[Tensor]) -> list[Tensor]:
        """For each pixel: the colour under its stroke's middle, then the sheet's other planes."""
        cos, sin = (photo.direction * brush.follows).chunk(2, 1)
        cos, sway = cos + (1 - brush.follows), brush.follows * _SWAY
        rows, columns = positions(cos)
        x, y = _swayed(columns, rows, sway)
        along = ((x * cos + y * sin) / brush.length).floor()
        across = ((y * cos - x * sin) / brush.width).floor()
        places = (brush.shape * SHEET + _wrapped(across)) * SHEET + _wrapped(along)
        scales = [
            *[torch.ones_like(brush.width)] * 2,
            brush.width,
            brush.bristles * _BRISTLES,
            brush.light_variety * _LIGHT_VARIETY,
            *[brush.colour_variety * _COLOUR_VARIETY] * 2,
        ]
        units = torch.cat(scales, 1) / cos.new_tensor(LEVELS).view(-1, 1, 1)
        to_middle, *planes = (_looked_up(self.sheets, places) * units).split(PLANES, 1)
        # Every pixel of a stroke must arrive at the very same place, or the stroke is speckled.
        along = (along + to_middle[:, :1]) * brush.length
        across = (across + to_middle[:, 1:]) * brush.width
        middle = _swayed(along * cos - across * sin, along * sin + across * cos, -sway)
        return [_at(photo.broad_colours, *middle), *planes]


def _swayed(x: Tensor, y: Tensor, amount: Tensor) -> tuple[Tensor, Tensor]:
    return x + amount * torch.sin(y / _SWAY_LENGTH), y + amount * torch.sin(x / _SWAY_LENGTH)


def _wrapped(place: Tensor) -> Tensor:
    return place - (place / SHEET).floor() * SHEET


def _looked_up(table: Tensor, places: Tensor) -> Tensor:
    """N×C×H×W, from a table with a row of C for each of the N×1×H×W places."""
    rows = table.index_select(0, places.flatten().long())
    return rows.view(*places[:, 0].shape, -1).permute(0, 3, 1, 2).float()


def _at(half: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """The values of half-size planes, at places given in full-size pixels."""
    last_row, last_column = (each.amax((2, 3), keepdim=True) for each in positions(half))
    row = torch.minimum((y / 2).floor().relu(), last_row)
    column = torch.minimum((x / 2).floor().relu(), last_column)
    first_row = torch.arange(len(half), device=half.device).view(-1, 1, 1, 1) * (last_row + 1)
    table = half.permute(0, 2, 3, 1).flatten(0, 2)
    return _looked_up(table, (first_row + row) * (last_column + 1) + column)
