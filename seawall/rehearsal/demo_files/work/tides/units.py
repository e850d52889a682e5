CENTIMETRES_PER_FOOT = 30.48


def format_height(centimetres, unit="m"):
    if unit == "ft":
        return f"{centimetres / CENTIMETRES_PER_FOOT:.1f} ft"
    return f"{centimetres / 100:.2f} m"
