# SPDX-License-Identifier: GPL-2.0-only

from sqlalchemy import create_engine, select
from sqlalchemy.orm import Session
from tables import Base, Order

engine = create_engine("sqlite://")
Base.metadata.create_all(engine)
with Session(engine) as session:
    session.add_all([Order(), Order(), Order()])
    session.commit()
    print(*session.scalars(select(Order.id).order_by(Order.id)), sep="\n")
