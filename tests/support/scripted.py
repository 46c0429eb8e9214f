"""Connecting a scripted provider to the application, as a saved model."""

from builder.store import preferences
from contract.models import ModelChoice, ModelForm, StoredModels

DEFAULT = "scripted"


def use_provider(app, provider, name=None):
    """Saves a model that this provider answers for. With no name, it becomes the model in use."""
    saved, earlier, default = name or DEFAULT, app.models.providers["openai"], app.models.settings().default
    address = f"http://{saved}.invalid/v1"

    def provider_for(endpoint, *rest):
        return provider if endpoint.base_url == address else earlier(endpoint, *rest)

    app.models.providers["openai"] = provider_for
    app.models.save(saved, ModelForm(protocol="openai", base_url=address, model=saved))
    if name is None:
        app.models.choose(ModelChoice(default=saved))
    elif default is None:  # The first model saved would otherwise become the default.
        with app.db.write() as connection:
            preferences.put(connection, preferences.get(connection, StoredModels).model_copy(update={"default": None}))
    return provider


def disconnect(app):
    app.models.remove(DEFAULT)
