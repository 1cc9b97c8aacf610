"""Simulated spectra, written in each format that is read."""

import base64
import io
import zlib

import numpy as np
import xlsxwriter

MZ = np.round(np.linspace(31, 70, 400) ** 2, 3)
INTENSITY = np.round(np.random.default_rng(0).normal(1500, 300, 400), 2)
ACQU = {
    "BYTORDA": "0",
    "DELAY": "21021",
    "DW": "2",
    "ML1": "2322804.10760584",
    "ML1_raw": "1",
    "ML2": "274.099200641536",
    "ML3": "-0.00129879810255285",
    "AQ_DATE": "<2010-05-19T12:09:50.781+02:00>",
}


def lines(pattern="{0},{1}", mz=MZ, intensity=INTENSITY):
    """One line a point; {0} is m/z, {1} intensity and {2} the point's number from 0."""
    points = enumerate(zip(mz, intensity, strict=True))
    return "".join(pattern.format(float(x), float(y), i) + "\n" for i, (x, y) in points)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def workbook(**worksheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        for name, rows in worksheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return content.getvalue()


def delimited(rows, separator=",", cell="{}"):
    return "".join(separator.join(map(cell.format, row)) + "\n" for row in rows)


def acqu(points, **changes):
    parameters = {**ACQU, "TD": points, **changes}
    records = [f"##${key}= {value} \r\n" for key, value in parameters.items() if value is not None]
    return "".join(["##TITLE= simulated\r\n", *records, "##END= \r\n"]).encode()


def write_bruker(folder, counts=range(50), dtype="<i4", name="acqu", **changes):
    write(folder / name, acqu(len(counts), **changes))
    return write(folder / "fid", np.array(counts, dtype).tobytes())


def packed(values, dtype, compress=True):
    data = np.asarray(values, dtype).tobytes()
    return base64.b64encode(zlib.compress(data) if compress else data).decode()


def term(accession, value=""):
    return f'<cvParam cvRef="MS" accession="MS:{accession}" name="" value="{value}"/>'


def mzml(spots, terms="", compress=True, mz=MZ):
    """`spots` maps each id to its intensities; a spot's position is its id in capitals."""

    def array(kind, values):
        described = term(kind) + term(1000574 if compress else 1000576) + term(1000523)
        binary = f"<binary>{packed(values, '<f8', compress)}</binary>"
        return f"<binaryDataArray>{described}{binary}</binaryDataArray>"

    spectra = "".join(
        f'<spectrum id="{spot}" spotID="{spot.upper()}" defaultArrayLength="{len(mz)}">{terms}'
        f"<binaryDataArrayList>{array(1000514, mz)}{array(1000515, intensity)}"
        "</binaryDataArrayList></spectrum>\n"
        for spot, intensity in spots.items()
    )
    return (
        '<?xml version="1.0"?>\n<mzML xmlns="http://psi.hupo.org/ms/mzml" version="1.1.0">'
        f'<run startTimeStamp="2024-03-28T14:05:00Z"><spectrumList>{spectra}</spectrumList></run>'
        "</mzML>"
    )


def mzxml(*intensities, attributes="", compress=True):
    scans = "".join(
        f'<scan num="{number}" peaksCount="{len(MZ)}" {attributes}><peaks precision="64" '
        f'compressionType="{"zlib" if compress else "none"}">'
        f"{packed(np.column_stack([MZ, intensity]), '>f8', compress)}</peaks></scan>\n"
        for number, intensity in enumerate(intensities, 1)
    )
    return f'<?xml version="1.0"?>\n<mzXML><msRun>{scans}</msRun></mzXML>'


def ciphergen(counts="5 6 7 8", volts=100, hertz=2, a=3, b=0.5, t0=1, factor=2):
    return f"""<?xml version="1.0"?>
<spectrum><acquisitionInfo><setting><ionSourceVoltage>{volts}</ionSourceVoltage>
<digitizerRate>{hertz}</digitizerRate></setting>
<statistics><dateCollected>2002-06-26 15:57:16</dateCollected></statistics></acquisitionInfo>
<processingParameters><massCalibration><massCalibrationA>{a}</massCalibrationA>
<massCalibrationB>{b}</massCalibrationB><massCalibrationT0>{t0}</massCalibrationT0>
<spotCorrectionFactor>{factor}</spotCorrectionFactor></massCalibration></processingParameters>
<tofData><tofDataSamples>{counts}</tofDataSamples></tofData></spectrum>"""
