"""Alder Bank's tools. `db` is db.json, as plain dicts and lists, and each run has its own copy."""

from tavernbench import ToolError, tool


def record(db: dict, table: str, record_id: str) -> dict:
    if record_id not in db[table]:
        raise ToolError(f"there is no {record_id} in {table}")
    return db[table][record_id]


@tool
def find_customer(db: dict, email: str) -> dict:
    """Find a customer by their email address, with their accounts and cards."""
    for customer_id, customer in db["customers"].items():
        if customer["email"] == email.lower():
            accounts = [account for account in db["accounts"].values() if account["customer_id"] == customer_id]
            cards = [card for card in db["cards"].values() if card["customer_id"] == customer_id]
            return {**customer, "accounts": accounts, "cards": cards}
    raise ToolError("customer not found")


@tool
def get_account(db: dict, account_id: str) -> dict:
    """Get an account's status and balance."""
    return record(db, "accounts", account_id)


@tool
def list_charges(db: dict, card_id: str) -> list:
    """List the charges on a card, oldest first."""
    record(db, "cards", card_id)
    return [charge for charge in db["charges"].values() if charge["card_id"] == card_id]


@tool(write=True)
def freeze_card(db: dict, card_id: str) -> dict:
    """Freeze a card, so that nothing more can be charged to it."""
    card = record(db, "cards", card_id)
    card["status"] = "frozen"
    return card


@tool(write=True)
def transfer_funds(db: dict, source: str, destination: str, amount: float) -> list:
    """Move money between two accounts.

    Args:
        source: The id of the account that pays.
        destination: The id of the account that is paid.
        amount: In dollars.
    """
    payer, payee = record(db, "accounts", source), record(db, "accounts", destination)
    if not 0 < amount <= payer["balance"]:
        raise ToolError("the amount must be above zero, and within the balance")
    payer["balance"] = round(payer["balance"] - amount, 2)
    payee["balance"] = round(payee["balance"] + amount, 2)
    return [payer, payee]


@tool(write=True)
def dispute_charge(db: dict, charge_id: str) -> dict:
    """Open a dispute about a charge."""
    charge = record(db, "charges", charge_id)
    if charge["status"] == "disputed":
        raise ToolError("that charge is already disputed")
    charge["status"] = "disputed"
    return charge
