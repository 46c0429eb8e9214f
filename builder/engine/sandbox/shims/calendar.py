import datetime

month_name = ["", *[datetime.date(2001, month, 1).strftime("%B") for month in range(1, 13)]]
month_abbr = [name[:3] for name in month_name]
day_name = [datetime.date(2001, 1, day).strftime("%A") for day in range(1, 8)]
day_abbr = [name[:3] for name in day_name]
