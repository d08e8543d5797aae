package report

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"iter"
	"math"
	"strconv"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// The picture has twice the pixels that it is shown with, for dense screens.
const (
	width, height            = 1200, 480
	left, right, top, bottom = 130, width - 20, 20, height - 50
	fontSize, letterWidth    = 21, 13
	lineWidth, dotRadius     = 4, 6
)

// plot is what a chart draws.
type plot struct {
	bars       bool
	xs, labels []string
	series     []Series
	low, high  float64

	canvas *image.RGBA
	face   font.Face
}

// labelled yields the places on the x axis that have room for their label.
func (p *plot) labelled() iter.Seq[int] {
	longest := 0
	for _, label := range p.labels {
		longest = max(longest, len(label))
	}
	every := 1 + len(p.labels)*(longest+2)*letterWidth/(right-left)
	return func(yield func(int) bool) {
		for i := 0; i < len(p.labels) && yield(i); i += every {
		}
	}
}

// scale widens the range to round numbers, and returns the step between its lines.
func (p *plot) scale() float64 {
	if p.bars {
		p.low, p.high = min(p.low, 0), max(p.high, 0)
	}
	if pad := max(1, math.Abs(p.low)/100); p.high-p.low < pad*1e-9 {
		p.low, p.high = p.low-pad, p.high+pad
	}
	rough := (p.high - p.low) / 5
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= rough {
			step *= factor
			break
		}
	}
	p.low, p.high = math.Floor(p.low/step)*step, math.Ceil(p.high/step)*step
	return step
}

func (p *plot) slot() float32       { return float32(right-left) / float32(len(p.xs)) }
func (p *plot) x(at int) float32    { return left + p.slot()*(float32(at)+0.5) }
func (p *plot) y(v float64) float32 { return bottom - float32((v-p.low)/(p.high-p.low))*(bottom-top) }

func (p *plot) draw() ([]byte, error) {
	letters, err := opentype.Parse(goregular.TTF)
	if err != nil {
		return nil, err
	}
	if p.face, err = opentype.NewFace(letters, &opentype.FaceOptions{Size: fontSize, DPI: 72}); err != nil {
		return nil, err
	}
	p.canvas = image.NewRGBA(image.Rect(0, 0, width, height))
	p.box(0, 0, width, height, color.White)

	step := p.scale()
	for n := range int(math.Round((p.high-p.low)/step)) + 1 {
		value := p.low + float64(n)*step
		p.box(left, p.y(value)-1, right, p.y(value)+1, color.Gray{0xe8})
		p.write(tick(value, step), left-12, p.y(value)+fontSize/3, 1)
	}
	for i := range p.labelled() {
		p.write(p.labels[i], p.x(i), bottom+34, 0.5)
	}
	for i, series := range p.series {
		if p.bars {
			p.drawBars(i, series)
		} else {
			p.drawLine(series)
		}
	}
	var file bytes.Buffer
	err = png.Encode(&file, p.canvas)
	return file.Bytes(), err
}

// tick writes a number on the y axis with no more digits than tell it from the next.
func tick(value, step float64) string {
	suffix := ""
	for _, next := range []string{"k", "M", "B", "T"} {
		if step < 1000 {
			break
		}
		value, step, suffix = value/1000, step/1000, next
	}
	if math.Abs(value) < step/2 {
		return "0"
	}
	return strconv.FormatFloat(value, 'f', max(0, -int(math.Floor(math.Log10(step)+1e-9))), 64) + suffix
}

func (p *plot) box(x0, y0, x1, y1 float32, colour color.Color) {
	draw.Draw(p.canvas, image.Rect(int(x0), int(y0), int(x1), int(y1)), image.NewUniform(colour), image.Point{}, draw.Src)
}

// write sets text so that the given share of it lies left of x.
func (p *plot) write(text string, x, y, share float32) {
	pen := font.Drawer{Dst: p.canvas, Src: image.NewUniform(color.Gray{0x60}), Face: p.face}
	length := float32(pen.MeasureString(text).Ceil())
	pen.Dot = fixed.P(int(max(0, min(x-share*length, width-length))), int(y))
	pen.DrawString(text)
}

func (p *plot) drawBars(nth int, series Series) {
	thickness := 0.75 * p.slot() / float32(len(p.series))
	for i, x := range p.xs {
		if value, ok := series.values[x]; ok {
			from := p.x(i) + thickness*(float32(nth)-float32(len(p.series))/2)
			p.box(from+1, p.y(0), from+thickness-1, p.y(value), series.colour)
		}
	}
}

// drawLine leaves a gap where a value is missing, since a line across it would make one up.
func (p *plot) drawLine(series Series) {
	shapes := vector.NewRasterizer(width, height)
	radius := min(dotRadius, max(lineWidth/2, p.slot()/4))
	var lastX, lastY float32
	joined := false
	for i, label := range p.xs {
		value, ok := series.values[label]
		if ok {
			x, y := p.x(i), p.y(value)
			if addDot(shapes, x, y, radius); joined {
				addStroke(shapes, lastX, lastY, x, y)
			}
			lastX, lastY = x, y
		}
		joined = ok
	}
	shapes.Draw(p.canvas, p.canvas.Bounds(), image.NewUniform(series.colour), image.Point{})
}

// Dots and strokes wind the same way, or they would cancel where they overlap.
func addDot(shapes *vector.Rasterizer, x, y, radius float32) {
	const corners = 16
	shapes.MoveTo(x+radius, y)
	for n := 1; n < corners; n++ {
		sin, cos := math.Sincos(2 * math.Pi * float64(n) / corners)
		shapes.LineTo(x+radius*float32(cos), y+radius*float32(sin))
	}
	shapes.ClosePath()
}

func addStroke(shapes *vector.Rasterizer, x0, y0, x1, y1 float32) {
	share := lineWidth / 2 / float32(math.Hypot(float64(x1-x0), float64(y1-y0)))
	dx, dy := (y1-y0)*share, (x0-x1)*share
	shapes.MoveTo(x0+dx, y0+dy)
	shapes.LineTo(x1+dx, y1+dy)
	shapes.LineTo(x1-dx, y1-dy)
	shapes.LineTo(x0-dx, y0-dy)
	shapes.ClosePath()
}
